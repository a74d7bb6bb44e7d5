// Every op does three things: it checks its inputs, has a kernel compute the result, and records a
// rule for each input. A rule is one step of the chain rule: given `grad`, the gradient of the loss
// with respect to the result, it returns the gradient with respect to that input.
#include "autograd/ops/arithmetic.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {

// d(a + b)/da = 1, and d(a + b)/db = 1.
Tensor add(const Tensor& a, const Tensor& b, Caller) {
  check_elementwise("add", a, b);
  const Array sum = kernels::add(a.array(), b.array());
  return record("add", sum,  //
                {a, [](const Tensor& grad) { return grad; }},
                {b, [](const Tensor& grad) { return grad; }});
}

// d(a − b)/da = 1, and d(a − b)/db = −1.
Tensor subtract(const Tensor& a, const Tensor& b, Caller) {
  check_elementwise("subtract", a, b);
  const Array difference = kernels::subtract(a.array(), b.array());
  return record("subtract", difference,  //
                {a, [](const Tensor& grad) { return grad; }},
                {b, [](const Tensor& grad) { return -grad; }});
}

// d(a·b)/da = b, and d(a·b)/db = a.
Tensor multiply(const Tensor& a, const Tensor& b, Caller) {
  check_elementwise("multiply", a, b);
  const Array product = kernels::multiply(a.array(), b.array());
  return record("multiply", product,  //
                {a, [b](const Tensor& grad) { return grad * b; }},
                {b, [a](const Tensor& grad) { return grad * a; }});
}

// With y = a/b:  dy/da = 1/b, and dy/db = −a/b² = −y/b.
Tensor divide(const Tensor& a, const Tensor& b, Caller) {
  check_elementwise("divide", a, b);
  const Array quotient = kernels::divide(a.array(), b.array());
  return record("divide", quotient,  //
                {a, [b](const Tensor& grad) { return grad / b; }},
                {b, [b](const Tensor& grad, const Tensor& y) { return grad * y / -b; }});
}

// d(−x)/dx = −1.
Tensor negate(const Tensor& x, Caller) {
  check_numbers("negate", x);
  const Array negative = kernels::negate(x.array());
  return record("negate", negative, {x, [](const Tensor& grad) { return -grad; }});
}

// The operators are the ops above. beside() turns a plain number into a tensor of the other side's
// dtype, and leaves a tensor as it is.
Tensor operator+(const Operand& a, const Operand& b) {
  return add(a.beside(b), b.beside(a), a.caller);
}

Tensor operator-(const Operand& a, const Operand& b) {
  return subtract(a.beside(b), b.beside(a), a.caller);
}

Tensor operator*(const Operand& a, const Operand& b) {
  return multiply(a.beside(b), b.beside(a), a.caller);
}

Tensor operator/(const Operand& a, const Operand& b) {
  return divide(a.beside(b), b.beside(a), a.caller);
}

Tensor operator-(const Operand& x) { return negate(x.beside(x), x.caller); }

}  // namespace gradus
