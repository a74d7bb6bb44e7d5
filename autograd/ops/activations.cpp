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

// The same for gelu_tanh, with s = sigmoid(u) and u = a·x + b·x³:  dx = dy·(s + x·s·(1 − s)·u′).
Tensor gelu_tanh_backward(const Tensor& dy, const Tensor& x) {
  const Array dx = kernels::gelu_tanh_backward(dy.array(), x.array());
  const auto rule_for_x = [dy, x](const Tensor& grad) {
    const double a = kernels::gelu_tanh_linear;
    const Tensor bxx = kernels::gelu_tanh_cubic * x * x;
    const Tensor s = sigmoid(x * (a + bxx));
    const Tensor slope = a + 3 * bxx;  // u′
    return grad * dy * s * (1 - s) * (2 * slope + x * (1 - 2 * s) * slope * slope + 6 * bxx);
  };
  return record("gelu_tanh_backward", dx,  //
                {dy, [x](const Tensor& grad) { return gelu_tanh_backward(grad, x); }},
                {x, rule_for_x});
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

// x·(1 + tanh v)/2, with v = √(2/π)·(x + 0.044715·x³). That is x·sigmoid(2v).
Tensor gelu_tanh(const Tensor& x, Caller) {
  check_numbers("gelu_tanh", x);
  const Array result = kernels::gelu_tanh(x.array());
  return record("gelu_tanh", result,
                {x, [x](const Tensor& grad) { return gelu_tanh_backward(grad, x); }});
}

}  // namespace gradus
