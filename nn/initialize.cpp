#include "nn/initialize.hpp"

#include "autograd/create.hpp"
#include "autograd/ops/arithmetic.hpp"

namespace gradus {

Tensor uniform_parameter(const Shape& shape, double bound, Caller) {
  return ((rand(shape) * 2 - 1) * bound).requires_grad();
}

Tensor normal_parameter(const Shape& shape, double standard_deviation, Caller) {
  return (randn(shape) * standard_deviation).requires_grad();
}

}  // namespace gradus
