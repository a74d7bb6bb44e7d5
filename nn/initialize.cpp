#include "nn/initialize.hpp"

#include "autograd/create.hpp"
#include "autograd/ops/arithmetic.hpp"
#include "autograd/ops/views.hpp"
#include "nn/without_initial_values.hpp"

namespace gradus {

constinit thread_local bool wants_initial_values = true;

Tensor uniform_parameter(const Shape& shape, double bound, Caller) {
  if (!wants_initial_values) return expand(zeros({}), shape).requires_grad();
  const Tensor centred = rand(shape) - 0.5;
  return (centred * (2 * bound)).requires_grad();
}

Tensor normal_parameter(const Shape& shape, double standard_deviation, Caller) {
  if (!wants_initial_values) return expand(zeros({}), shape).requires_grad();
  return (randn(shape) * standard_deviation).requires_grad();
}

}  // namespace gradus
