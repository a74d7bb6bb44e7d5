// Moving numbers between layouts and dtypes.
#include <algorithm>

#include "autograd/kernels/matrices.hpp"
#include "autograd/kernels/simd.hpp"
#include "autograd/kernels/threads.hpp"
#include "autograd/kernels/walk.hpp"

namespace gradus::kernels {
namespace {

// To an id, a number is cut toward zero. One that does not fit becomes -1, which no table accepts.
template <class To, class From>
To convert(From value) {
  if (std::is_integral_v<To> && !(std::abs(static_cast<double>(value)) < 0x1p31)) return -1;
  return static_cast<To>(value);
}

template <class To, class From>
void copy_loop(To* into, const From* from, Walk<2> run) {
  for (; run.length > 0; run.next()) {
    To* const output = into + run.start[0];
    const From* const input = from + run.start[1];
    const Index length = run.length;
    const Index step = run.step[1];
    if constexpr (std::is_same_v<To, From>) {
      if (run.step[0] == 1 && step <= 1) {
        for (Index i = 0; i < length; i += lanes<To>) {
          store(output + i, length - i, load_or_repeat(input, step == 0, i, length - i));
        }
        continue;
      }
    }
    for (Index i = 0; i < length; ++i) output[i * run.step[0]] = convert<To>(input[i * step]);
  }
}

template <class To, class From>
void copy_all(To* into, const From* from, const Walk<2>& walk) {
  parallel_for(walk.count, 1,
               [&](Index begin, Index end) { copy_loop(into, from, walk.over(begin, end)); });
}

// The axis along which elements are neighbours in memory, if it is long enough to fill a pack.
int packed_axis(const Layout& layout) {
  for (int axis = 0; axis < layout.shape.rank(); ++axis) {
    if (layout.strides[axis] == 1 && layout.shape[axis] >= 16) return axis;
  }
  return -1;
}

// When one array is packed along `rows` and the other along `columns`, this is a batch of
// transposes.
template <class T>
void copy_transposed(const Array& from, const Array& into, int rows, int columns) {
  Shape order;
  for (int axis = 0; axis < into.shape().rank(); ++axis) {
    if (axis != rows && axis != columns) order.push_back(axis);
  }
  order = join(order, {rows, columns});
  const Array source = from.view(from.layout.permuted(order));
  const Array target = into.view(into.layout.permuted(order));
  const Shape batch = target.shape().axes(0, order.rank() - 2);

  constexpr Index band = 64;  // rows at a time
  const Index height = into.shape()[rows];
  const Index bands = (height + band - 1) / band;
  parallel_for(batch.count() * bands, band * into.shape()[columns], [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      const Index top = i % bands * band;
      const Index bottom = std::min(height, top + band);
      copy_matrix(Matrices<T>(source, batch, i / bands).next().some_rows(top, bottom),
                  Matrices<T>(target, batch, i / bands).next().some_rows(top, bottom));
    }
  });
}

Array contiguous_copy(const Array& x, DType dtype) {
  Array result = Array::empty(x.shape(), dtype);
  copy(x, result);
  return result;
}

}  // namespace

void copy(const Array& from, const Array& into) {
  const Layout source = from.layout.expanded(into.shape());
  const int rows = packed_axis(source);
  const int columns = packed_axis(into.layout);
  if (rows >= 0 && columns >= 0 && rows != columns && from.dtype == into.dtype &&
      into.dtype != int32) {
    return with_float_type(into.dtype, [&]<class T>(T) {
      copy_transposed<T>(from.view(source), into, rows, columns);
    });
  }
  const Walk<2> walk({into.layout, source});
  with_type(into.dtype, [&]<class To>(To) {
    with_type(from.dtype,
              [&]<class From>(From) { copy_all(into.data<To>(), from.data<From>(), walk); });
  });
}

void fill(const Array& array, double value) {
  with_type(array.dtype, [&]<class T>(T) {
    const T element = convert<T>(value);
    if (array.shape().rank() == 0) {
      *array.data<T>() = element;
    } else {
      copy_all(array.data<T>(), &element,
               Walk<2>({array.layout, Layout().expanded(array.shape())}));
    }
  });
}

double first(const Array& array) {
  return with_type(array.dtype, [&]<class T>(T) { return static_cast<double>(*array.data<T>()); });
}

Array clone(const Array& x) { return contiguous_copy(x, x.dtype); }

Array contiguous(const Array& x) { return x.layout.is_contiguous() ? x : clone(x); }

Array to(const Array& x, DType dtype) { return x.dtype == dtype ? x : contiguous_copy(x, dtype); }

Array borrowed(const Array& x) {
  const std::shared_ptr<Storage> no_owner;
  return {{no_owner, x.storage.get()}, x.layout, x.dtype};
}

Array packed(const Array& x, DType dtype) {
  return x.dtype == dtype && x.layout.is_contiguous() ? borrowed(x) : contiguous_copy(x, dtype);
}

Array reshape(const Array& x, const Shape& shape) {
  if (const std::optional<Layout> layout = x.layout.reshaped(shape)) return x.view(*layout);
  return clone(x).view(Layout::contiguous(shape));
}

}  // namespace gradus::kernels
