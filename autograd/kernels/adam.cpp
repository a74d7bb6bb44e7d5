// Adam's update in one pass over a parameter. nn/optimizers.hpp explains the method.
#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/simd.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {
namespace {

template <class T>
void adam_loop(T* weights, const T* grads, T* means, T* mean_squares, Index n,
               const AdamStep& step) {
  // Both averages start at 0, so early on they are too small by these factors.
  const double mean_shortfall = 1 - std::pow(step.beta1, step.count);
  const double square_shortfall = 1 - std::pow(step.beta2, step.count);

  const Pack<T> rate(step.learning_rate / mean_shortfall);
  const Pack<T> correction(1 / std::sqrt(square_shortfall));
  const Pack<T> shrink(1 - step.learning_rate * step.weight_decay);
  const Pack<T> mean_pace(1 - step.beta1);
  const Pack<T> square_pace(1 - step.beta2);
  const Pack<T> epsilon(step.epsilon);

  for (Index i = 0; i < n; i += lanes<T>) {
    const Index left = n - i;
    const Pack<T> grad = load(grads + i, left);
    Pack<T> mean = load(means + i, left);
    Pack<T> mean_square = load(mean_squares + i, left);
    mean += (grad - mean) * mean_pace;
    mean_square += (grad * grad - mean_square) * square_pace;
    const Pack<T> change = rate * mean / (math::sqrt(mean_square) * correction + epsilon);
    store(weights + i, left, load(weights + i, left) * shrink - change);
    store(means + i, left, mean);
    store(mean_squares + i, left, mean_square);
  }
}

}  // namespace

void adam(const Array& weight, const Array& grad, const Array& mean, const Array& mean_square,
          const AdamStep& step) {
  const Array weights = packed(weight);
  const Array grads = packed(grad);
  with_float_type(weight.dtype, [&]<class T>(T) {
    parallel_for(weight.shape().count(), 4, [&](Index begin, Index end) {
      adam_loop(weights.data<T>() + begin, grads.data<T>() + begin, mean.data<T>() + begin,
                mean_square.data<T>() + begin, end - begin, step);
    });
  });
  if (weights.storage != weight.storage) copy(weights, weight);
}

// In float64, where the square of no float32 overflows.
double sum_of_squares(const Array& x) {
  const Array numbers = packed(x);
  return with_float_type(x.dtype, [&]<class T>(T) {
    const T* const values = numbers.data<T>();
    const Index count = x.shape().count();
    double total = 0;
#pragma omp simd reduction(+ : total) simdlen(32)
    for (Index i = 0; i < count; ++i) total += static_cast<double>(values[i]) * values[i];
    return total;
  });
}

}  // namespace gradus::kernels
