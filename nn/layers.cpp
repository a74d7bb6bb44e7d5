#include "nn/layers.hpp"

#include <cmath>

#include "nn/initialize.hpp"

namespace gradus {

// An output is a sum of `in` terms, so weights near 1/√in keep it about as large as the inputs.
Linear::Linear(Index in, Index out, Caller)
    : weight(uniform_parameter({in, out}, 1 / std::sqrt(in))), bias(zeros({out}).requires_grad()) {}

Tensor Linear::operator()(const Tensor& x, Caller) const {
  const Scope scope(*this);
  return linear(x, weight, bias);
}

Embedding::Embedding(Index vocabulary, Index width, double standard_deviation, Caller)
    : weight(normal_parameter({vocabulary, width}, standard_deviation)) {}

Tensor Embedding::operator()(const Tensor& ids, Caller) const {
  const Scope scope(*this);
  return embedding(weight, ids);
}

LayerNorm::LayerNorm(Index width, double epsilon, Caller)
    : gain(ones({width}).requires_grad()), bias(zeros({width}).requires_grad()), epsilon(epsilon) {}

Tensor LayerNorm::operator()(const Tensor& x, Caller) const {
  const Scope scope(*this);
  return layer_norm(x, gain, bias, epsilon);
}

Tensor Dropout::operator()(const Tensor& x, Caller) const {
  if (!training || rate == 0) return x;
  const Scope scope(*this);
  if (scope.was_missed_by_eval()) {
    fail("dropout", "the model is being evaluated, but this layer is still in training",
         "add it to members()");
  }
  return dropout(x, rate);
}

}  // namespace gradus
