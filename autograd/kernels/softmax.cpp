// Softmax along the last axis, a row at a time. The loops are in rows.hpp.
#include "autograd/kernels/rows.hpp"

namespace gradus::kernels {
namespace {

// y = exp(x) / Σ exp(x) for `rows` rows of n. Each pass waits for the one before, so short rows go
// through it in groups that the CPU can overlap, with their terms in whole packs of their own.
template <class T>
void softmax_rows(const T* x, Index rows, Index n, T* y) {
  constexpr Index most = 16;
  constexpr Index short_row = 8 * lanes<T>;
  const Index group = n <= short_row ? most : 1;
  alignas(Pack<T>) T space[most * short_row];
  for (Index first = 0; first < rows; first += group) {
    const Index count = std::min(group, rows - first);
    const T* const scores = x + first * n;
    T* const weights = y + first * n;
    T* const terms = n <= short_row ? space : weights;
    T shifts[most];
    T totals[most];
    for (Index r = 0; r < count; ++r) shifts[r] = shift_of(scores + r * n, n);
    for (Index r = 0; r < count; ++r)
      totals[r] = sum_of_exps(scores + r * n, n, shifts[r], terms + r * short_row);
    for (Index r = 0; r < count; ++r)
      divide_row(terms + r * short_row, n, totals[r], weights + r * n);
  }
}

}  // namespace

Array softmax(const Array& x) {
  const Index n = x.shape().back();
  const Array input = packed(x);
  Array y = Array::empty(x.shape(), x.dtype);
  with_float_type(x.dtype, [&]<class T>(T) {
    parallel_for(count_rows(x), 4 * (n + 16), [&](Index begin, Index end) {
      softmax_rows(input.data<T>() + begin * n, end - begin, n, y.data<T>() + begin * n);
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
    const T average = dot(dy.data<T>() + at, output.data<T>() + at, n);
    softmax_backward_row(dy.data<T>() + at, output.data<T>() + at, n, average, dx.data<T>() + at);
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
