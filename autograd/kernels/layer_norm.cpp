// Layer norm: y = z·gain + bias, where z = (x − mean) / √(variance + ε) within each row of n.
// Kept for backward: each row's mean and its 1 / √(variance + ε), here called `scale`.
#include <algorithm>

#include "autograd/kernels/rows.hpp"

namespace gradus::kernels {
namespace {

template <class T>
void normalize_row(const T* x, const T* gain, const T* bias, Index n, T epsilon, T* y,
                   T* statistics) {
  const T per_element = 1 / static_cast<T>(n);

  // 1. The mean, measured from the first element so that a large common offset rounds nothing away.
  Pack<T> total(0);
  for (Index i = 0; i < n; i += lanes<T>) total += load(x + i, n - i, x[0]) - x[0];
  const T mean = x[0] + sum_lanes<T>(total) * per_element;

  // 2. The variance, in a pass of its own: mean(x²) − mean² would cancel to noise.
  Pack<T> squares(0);
  for (Index i = 0; i < n; i += lanes<T>) {
    const Pack<T> deviation = load(x + i, n - i, mean) - mean;
    squares += deviation * deviation;
  }
  const T scale = 1 / std::sqrt(sum_lanes<T>(squares) * per_element + epsilon);

  // 3. The output.
  for (Index i = 0; i < n; i += lanes<T>) {
    const Pack<T> z = (load(x + i, n - i) - mean) * scale;
    store(y + i, n - i, z * load(gain + i, n - i) + load(bias + i, n - i));
  }
  statistics[0] = mean;
  statistics[1] = scale;
}

// With dz = dy·gain:  dx = scale·(dz − mean(dz) − z·mean(dz·z)),  dgain += dy·z,  dbias += dy.
template <class T>
void backward_row(const T* dy, const T* x, const T* gain, const T* statistics, Index n, T* dx,
                  T* dgain, T* dbias) {
  const T mean = statistics[0];
  const T scale = statistics[1];

  // 1. The two means, and this row's part in the gradients of the gain and the bias.
  Pack<T> sum_dz(0);
  Pack<T> sum_dz_z(0);
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index left = n - i;
    const Pack<T> z = (load(x + i, left, mean) - mean) * scale;
    const Pack<T> grad = load(dy + i, left);
    const Pack<T> dz = grad * load(gain + i, left);
    sum_dz += dz;
    sum_dz_z += dz * z;
    store(dgain + i, left, load(dgain + i, left) + grad * z);
    store(dbias + i, left, load(dbias + i, left) + grad);
  }
  const T mean_dz = sum_lanes<T>(sum_dz) / static_cast<T>(n);
  const T mean_dz_z = sum_lanes<T>(sum_dz_z) / static_cast<T>(n);

  // 2. The gradient of x.
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index left = n - i;
    const Pack<T> z = (load(x + i, left) - mean) * scale;
    const Pack<T> dz = load(dy + i, left) * load(gain + i, left);
    store(dx + i, left, (dz - mean_dz - z * mean_dz_z) * scale);
  }
}

}  // namespace

Normalized layer_norm(const Array& x, const Array& gain, const Array& bias, double epsilon) {
  const Index n = x.shape().back();
  const DType dtype = wider(x.dtype, wider(gain.dtype, bias.dtype));
  const Array input = packed(x, dtype);
  const Array gains = packed(gain, dtype);
  const Array biases = packed(bias, dtype);
  Normalized result{Array::empty(x.shape(), dtype), Array::empty({count_rows(x), 2}, dtype)};
  if (n == 0) return result;
  for_each_row(input, [&]<class T>(T, Index row) {
    normalize_row(input.data<T>() + row * n, gains.data<T>(), biases.data<T>(), n,
                  static_cast<T>(epsilon), result.output.data<T>() + row * n,
                  result.statistics.data<T>() + 2 * row);
  });
  return result;
}

// Each block of rows sums its own gradients of the gain and the bias, so threads share nothing.
NormGradients layer_norm_backward(const Array& grad, const Array& x, const Array& gain,
                                  const Array& statistics) {
  constexpr Index block = 64;
  const Index n = x.shape().back();
  const Index rows = n == 0 ? 0 : count_rows(x);
  const Index blocks = (rows + block - 1) / block;
  const DType dtype = statistics.dtype;
  const Array dy = packed(grad, dtype);
  const Array input = packed(x, dtype);
  const Array gains = packed(gain, dtype);
  const Array dx = Array::empty(x.shape(), dtype);
  const Array dgain = Array::empty({blocks, n}, dtype);
  const Array dbias = Array::empty({blocks, n}, dtype);

  with_float_type(dtype, [&]<class T>(T) {
    parallel_for(blocks, 4 * block * n, [&](Index begin, Index end) {
      std::fill(dgain.data<T>() + begin * n, dgain.data<T>() + end * n, T(0));
      std::fill(dbias.data<T>() + begin * n, dbias.data<T>() + end * n, T(0));
      for (Index row = begin * block; row < std::min(rows, end * block); ++row) {
        const Index at = row * n;
        const Index part = row / block * n;
        backward_row(dy.data<T>() + at, input.data<T>() + at, gains.data<T>(),
                     statistics.data<T>() + 2 * row, n, dx.data<T>() + at, dgain.data<T>() + part,
                     dbias.data<T>() + part);
      }
    });
  });
  return {dx, reshape(sum(dgain, {1, n}), {n}), reshape(sum(dbias, {1, n}), {n})};
}

}  // namespace gradus::kernels
