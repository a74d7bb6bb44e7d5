// Cross-entropy straight from the logits, without ever storing the probabilities. With smoothing s,
// the target gives 1 − s to the label and spreads s evenly over all n classes.
// Kept for backward: each row's shift, and the log of its Σ exp.
#include <algorithm>

#include "autograd/kernels/rows.hpp"

namespace gradus::kernels {
namespace {

template <class T>
T mean_after_shift(const T* x, Index n, T shift) {
  Pack<T> total(0);
  for (Index i = 0; i < n; i += lanes<T>) total += load(x + i, n - i, shift) - shift;
  return sum_lanes<T>(total) / static_cast<T>(n);
}

}  // namespace

// loss = −Σ target·log p, where log p = x − shift − log_total.
RowLosses cross_entropy(const Array& logits, const Array& labels, double smoothing) {
  const Index rows = logits.shape()[0];
  const Index n = logits.shape()[1];
  RowLosses result{Array::empty({rows}, logits.dtype), Array::empty({rows, 2}, logits.dtype)};
  for_each_row(logits, [&]<class T>(T, Index row) {
    const T* const x = logits.data<T>() + row * n;
    const Index label = labels.data<std::int32_t>()[row];
    T& loss = result.losses.data<T>()[row];
    loss = 0;
    if (label < 0) return;

    const T shift = shift_of(x, n);
    const T log_total = std::log(sum_of_exps(x, n, shift));
    result.statistics.data<T>()[2 * row] = shift;
    result.statistics.data<T>()[2 * row + 1] = log_total;

    const auto s = static_cast<T>(smoothing);
    if (s < 1) loss += (1 - s) * (log_total - (x[label] - shift));
    if (s > 0) loss += s * (log_total - mean_after_shift(x, n, shift));
  });
  return result;
}

// d loss / dx = p − target, here times `scale`.
Array cross_entropy_backward(const Array& logits, const Array& labels, double smoothing,
                             const Array& statistics, double scale) {
  const Index n = logits.shape()[1];
  Array grad = Array::empty(logits.shape(), logits.dtype);
  for_each_row(logits, [&]<class T>(T, Index row) {
    const T* const x = logits.data<T>() + row * n;
    T* const dx = grad.data<T>() + row * n;
    const Index label = labels.data<std::int32_t>()[row];
    if (label < 0) return std::fill(dx, dx + n, T(0));

    const T shift = statistics.data<T>()[2 * row];
    const T log_total = statistics.data<T>()[2 * row + 1];
    const auto spread = static_cast<T>(smoothing / static_cast<double>(n));
    const auto factor = static_cast<T>(scale);
    for (Index i = 0; i < n; i += lanes<T>) {
      const Pack<T> probability = math::exp(load(x + i, n - i) - shift - log_total);
      store(dx + i, n - i, (probability - spread) * factor);
    }
    dx[label] -= static_cast<T>(1 - smoothing) * factor;
  });
  return grad;
}

}  // namespace gradus::kernels
