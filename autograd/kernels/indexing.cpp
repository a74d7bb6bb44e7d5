// Looking elements up by id, and the reverse. An id may repeat, so the reverse adds, and it does so
// on one thread, in order.
#include <algorithm>

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/simd.hpp"
#include "autograd/kernels/threads.hpp"
#include "autograd/kernels/walk.hpp"

namespace gradus::kernels {
namespace {

Shape row_shape(const Shape& table) { return table.axes(1, table.rank()); }

// Calls visit(element of `source`, element of `picked`) for each pair that `index` links: they have
// the same position, except that along `axis` the source's is the index.
template <class Visit>
void for_each_link(const Array& source, const Array& picked, int axis, const Array& index,
                   bool on_one_thread, Visit visit) {
  const Layout others{index.shape(), source.layout.strides.with(axis, 0)};
  const Walk<3> walk({picked.layout, index.layout, others});
  const Index stride = source.layout.strides[axis];
  with_type(source.dtype, [&]<class T>(T) {
    parallel_for(walk.count, on_one_thread ? 0 : 4, [&](Index begin, Index end) {
      for (Walk<3> run = walk.over(begin, end); run.length > 0; run.next()) {
        T* pick = picked.data<T>() + run.start[0];
        const std::int32_t* const ids = index.data<std::int32_t>() + run.start[1];
        T* const sources = source.data<T>() + run.start[2];
        const auto [pick_step, id_step, source_step] = run.step;
        for (Index i = 0, length = run.length; i < length; ++i) {
          visit(sources[i * source_step + ids[i * id_step] * stride], pick[i * pick_step]);
        }
      }
    });
  });
}

}  // namespace

// The first loop vectorises, and nearly always settles it.
Index first_bad_id(const Array& ids, Index limit, Index excused) {
  const Array list = packed(ids);
  const std::int32_t* const begin = list.data<std::int32_t>();
  const std::int32_t* const end = begin + ids.shape().count();
  std::uint32_t highest = 0;  // as unsigned numbers, negative ids are the highest of all
  for (const std::int32_t* id = begin; id < end; ++id)
    highest = std::max(highest, static_cast<std::uint32_t>(*id));
  if (highest < std::min(limit, Index{1} << 31)) return -1;
  const auto is_bad = [=](Index id) { return (id < 0 || id >= limit) && id != excused; };
  const std::int32_t* const bad = std::find_if(begin, end, is_bad);
  return bad == end ? -1 : bad - begin;
}

// table [rows, ...] and ids [...] give [ids..., ...].
Array take_rows(const Array& table, const Array& ids) {
  const Array rows = packed(table);
  const Array list = packed(ids);
  const Index width = row_shape(table.shape()).count();
  Array result = Array::empty(join(ids.shape(), row_shape(table.shape())), table.dtype);
  with_type(table.dtype, [&]<class T>(T) {
    parallel_for(ids.shape().count(), width, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const Index id = list.data<std::int32_t>()[i];
        std::copy_n(rows.data<T>() + id * width, width, result.data<T>() + i * width);
      }
    });
  });
  return result;
}

Array add_rows(const Array& rows, const Array& ids, const Shape& table_shape) {
  const Array values = packed(rows);
  const Array list = packed(ids);
  const Index width = row_shape(table_shape).count();
  Array table = Array::empty(table_shape, rows.dtype);
  fill(table, 0);
  with_float_type(rows.dtype, [&]<class T>(T) {
    for (Index i = 0, count = ids.shape().count(); i < count; ++i) {
      const T* const row = values.data<T>() + i * width;
      T* const total = table.data<T>() + list.data<std::int32_t>()[i] * width;
      for (Index j = 0; j < width; j += lanes<T>) {
        store(total + j, width - j, load(total + j, width - j) + load(row + j, width - j));
      }
    }
  });
  return table;
}

Array gather(const Array& x, int axis, const Array& index) {
  Array result = Array::empty(index.shape(), x.dtype);
  for_each_link(x, result, axis, index, false, [](auto source, auto& pick) { pick = source; });
  return result;
}

Array scatter_add(const Array& values, int axis, const Array& index, const Shape& shape) {
  Array result = Array::empty(shape, values.dtype);
  fill(result, 0);
  for_each_link(result, values, axis, index, true, [](auto& total, auto value) { total += value; });
  return result;
}

}  // namespace gradus::kernels
