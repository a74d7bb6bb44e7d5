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
                   Visit visit) {
  const Layout others{index.shape(), source.layout.strides.with(axis, 0)};
  const Walk<3> walk({picked.layout, index.layout, others});
  const Index stride = source.layout.strides[axis];
  with_type(source.dtype, [&]<class T>(T) {
    for (Walk<3> run = walk.over(0, walk.count); run.length > 0; run.next()) {
      T* const picks = picked.data<T>() + run.start[0];
      const std::int32_t* const ids = index.data<std::int32_t>() + run.start[1];
      T* const sources = source.data<T>() + run.start[2];
      for (Index i = 0; i < run.length; ++i) {
        visit(sources[i * run.step[2] + ids[i * run.step[1]] * stride], picks[i * run.step[0]]);
      }
    }
  });
}

}  // namespace

// table [rows, ...] and ids [...] give [ids..., ...].
Array take_rows(const Array& table, const Array& ids) {
  const Array rows = contiguous(table);
  const Array list = contiguous(ids);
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
  const Array values = contiguous(rows);
  const Array list = contiguous(ids);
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
  for_each_link(x, result, axis, index, [](auto source, auto& pick) { pick = source; });
  return result;
}

Array scatter_add(const Array& values, int axis, const Array& index, const Shape& shape) {
  Array result = Array::empty(shape, values.dtype);
  fill(result, 0);
  for_each_link(result, values, axis, index, [](auto& total, auto value) { total += value; });
  return result;
}

}  // namespace gradus::kernels
