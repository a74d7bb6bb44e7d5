#include "autograd/ops/activations.hpp"

#include <cmath>
#include <numbers>

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/arithmetic.hpp"
#include "autograd/ops/comparisons.hpp"
#include "autograd/ops/functions.hpp"

namespace gradus {
namespace {

// dx = dy·(Φ(x) + x·φ(x)), where φ is the bell curve. This is an op with rules of its own only so
// that gelu has second derivatives.
Tensor gelu_backward(const Tensor& dy, const Tensor& x) {
  const Array dx = kernels::gelu_backward(dy.array(), x.array());
  const auto rule_for_x = [dy, x](const Tensor& grad) {
    const Tensor bell = exp(x * x / -2) / std::sqrt(2 * std::numbers::pi);
    return grad * dy * bell * (2 - x * x);
  };
  return record("gelu_backward", dx,  //
                {dy, [x](const Tensor& grad) { return gelu_backward(grad, x); }}, {x, rule_for_x});
}

}  // namespace

// The gradient passes where the output is not 0.
Tensor relu(const Tensor& x, Caller) {
  check_numbers("relu", x);
  const Array result = kernels::clamp(x.array(), 0, INFINITY);
  return record("relu", result,
                {x, [](const Tensor& grad, const Tensor& y) { return where(y, grad, 0); }});
}

// dy/dx = y·(1 − y).
Tensor sigmoid(const Tensor& x, Caller) {
  check_numbers("sigmoid", x);
  const Array result = kernels::sigmoid(x.array());
  return record("sigmoid", result,
                {x, [](const Tensor& grad, const Tensor& y) { return grad * y * (1 - y); }});
}

// dy/dx = 1 − y².
Tensor tanh(const Tensor& x, Caller) {
  check_numbers("tanh", x);
  const Array result = kernels::tanh(x.array());
  return record("tanh", result,
                {x, [](const Tensor& grad, const Tensor& y) { return grad * (1 - y * y); }});
}

Tensor gelu(const Tensor& x, Caller) {
  check_numbers("gelu", x);
  const Array result = kernels::gelu(x.array());
  return record("gelu", result, {x, [x](const Tensor& grad) { return gelu_backward(grad, x); }});
}

// x·(1 + tanh u)/2 = x·sigmoid(2u), with u = √(2/π)·(x + 0.044715·x³). It is made of other ops, so
// it needs no rule of its own.
Tensor gelu_tanh(const Tensor& x, Caller) {
  check_numbers("gelu_tanh", x);
  const double c = 2 * std::sqrt(2 / std::numbers::pi);
  return x * sigmoid(x * (c + c * 0.044715 * (x * x)));
}

}  // namespace gradus
