// Softmax along the last axis, a row at a time. The loops are in rows.hpp.
#include "autograd/kernels/rows.hpp"

namespace gradus::kernels {

Array softmax(const Array& x) {
  const Index n = x.shape().back();
  const Array input = packed(x);
  Array y = Array::empty(x.shape(), x.dtype);
  with_float_type(x.dtype, [&]<class T>(T) {
    parallel_for(count_rows(x), 4 * (n + 16), [&](Index begin, Index end) {
      softmax_rows(input.data<T>() + begin * n, end - begin, n, n, y.data<T>() + begin * n);
    });
  });
  return y;
}

Array softmax_backward(const Array& grad, const Array& y) {
  const Index n = y.shape().back();
  const Array dy = packed(grad, y.dtype);
  const Array output = packed(y);
  Array dx = Array::empty(y.shape(), y.dtype);
  for_each_row(dx, [&]<class T>(T, Index row) {
    const Index at = row * n;
    softmax_backward_row(dy.data<T>() + at, output.data<T>() + at, n, dx.data<T>() + at);
  });
  return dx;
}

// log softmax(x) = x − log Σ exp(x). Taking the log of a softmax would lose the tiny probabilities.
Array log_softmax(const Array& x) {
  const Index n = x.shape().back();
  const Array input = packed(x);
  Array y = Array::empty(x.shape(), x.dtype);
  for_each_row(y, [&]<class T>(T, Index row) {
    const T* const from = input.data<T>() + row * n;
    T* const into = y.data<T>() + row * n;
    const T shift = shift_of(from, n);
    const T total = sum_of_exps(from, n, shift);
    const T log_total = total == 0 ? 0 : std::log(total);
    for (Index i = 0; i < n; i += lanes<T>) {
      store(into + i, n - i, load(from + i, n - i) - shift - log_total);
    }
  });
  return y;
}

}  // namespace gradus::kernels
