#include "autograd/ops/functions.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/arithmetic.hpp"
#include "autograd/ops/comparisons.hpp"

namespace gradus {

// d(xⁿ)/dx = n·xⁿ⁻¹. For n = 0 that is 0 everywhere, even where x⁻¹ is infinite.
Tensor pow(const Tensor& x, double exponent, Caller) {
  check_numbers("pow", x);
  const Array power = kernels::pow(x.array(), exponent);
  return record("pow", power, {x, [x, n = exponent](const Tensor& grad) {
                                 return n == 0 ? grad * 0 : grad * n * pow(x, n - 1);
                               }});
}

// With y = eˣ, dy/dx = y.
Tensor exp(const Tensor& x, Caller) {
  check_numbers("exp", x);
  const Array result = kernels::exp(x.array());
  return record("exp", result, {x, [](const Tensor& grad, const Tensor& y) { return grad * y; }});
}

// d(ln x)/dx = 1/x.
Tensor log(const Tensor& x, Caller) {
  check_numbers("log", x);
  const Array result = kernels::log(x.array());
  return record("log", result, {x, [x](const Tensor& grad) { return grad / x; }});
}

// With y = √x, dy/dx = 1/(2y).
Tensor sqrt(const Tensor& x, Caller) {
  check_numbers("sqrt", x);
  const Array root = kernels::sqrt(x.array());
  return record("sqrt", root,
                {x, [](const Tensor& grad, const Tensor& y) { return grad / (2 * y); }});
}

// d(sin x)/dx = cos x.
Tensor sin(const Tensor& x, Caller) {
  check_numbers("sin", x);
  const Array result = kernels::sin(x.array());
  return record("sin", result, {x, [x](const Tensor& grad) { return grad * cos(x); }});
}

// d(cos x)/dx = −sin x.
Tensor cos(const Tensor& x, Caller) {
  check_numbers("cos", x);
  const Array result = kernels::cos(x.array());
  return record("cos", result, {x, [x](const Tensor& grad) { return grad * -sin(x); }});
}

// d|x|/dx is the sign of x, taken as 0 at 0.
Tensor abs(const Tensor& x, Caller) {
  check_numbers("abs", x);
  const Array result = kernels::abs(x.array());
  return record("abs", result, {x, [x](const Tensor& grad) { return grad * ((x > 0) - (x < 0)); }});
}

// The slope is 1 where x came through unchanged, and 0 where it was cut off.
Tensor clamp(const Tensor& x, double low, double high, Caller) {
  check_numbers("clamp", x);
  if (!(low <= high)) fail("clamp", fmt::format("there is no number from {} up to {}", low, high));
  const Array result = kernels::clamp(x.array(), low, high);
  return record("clamp", result,
                {x, [x](const Tensor& grad, const Tensor& y) { return where(x == y, grad, 0); }});
}

}  // namespace gradus
