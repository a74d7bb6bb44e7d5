#include "autograd/ops/comparisons.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {
namespace {

// Ids are compared as float64, which holds every one exactly.
Array as_numbers(const Tensor& x) {
  return x.dtype() == int32 ? kernels::to(x.array(), float64) : x.array();
}

Tensor compare(std::string_view op, Array (*kernel)(const Array&, const Array&),
               const Operand& left, const Operand& right) {
  const Tensor a = left.beside(right);
  const Tensor b = right.beside(left);
  check_defined(op, a);
  check_defined(op, b);
  check_broadcast(op, a.shape(), b.shape());
  const Array truth = kernel(as_numbers(a), as_numbers(b));
  const bool of_ids = a.dtype() == int32 || b.dtype() == int32;
  return record(op, of_ids ? kernels::to(truth, float32) : truth, a, b);
}

}  // namespace

Tensor operator<(const Operand& a, const Operand& b) {
  return compare("less", kernels::less, a, b);
}

Tensor operator<=(const Operand& a, const Operand& b) {
  return compare("less_equal", kernels::less_equal, a, b);
}

Tensor operator>(const Operand& a, const Operand& b) {
  return compare("greater", [](auto& x, auto& y) { return kernels::less(y, x); }, a, b);
}

Tensor operator>=(const Operand& a, const Operand& b) {
  return compare("greater_equal", [](auto& x, auto& y) { return kernels::less_equal(y, x); }, a, b);
}

Tensor operator==(const Operand& a, const Operand& b) {
  return compare("equal", kernels::equal, a, b);
}

Tensor operator!=(const Operand& a, const Operand& b) {
  return compare("not_equal", kernels::not_equal, a, b);
}

// The gradient goes to whichever input was chosen.
Tensor where(const Tensor& condition, const Operand& if_true, const Operand& if_false) {
  const Tensor a = if_true.beside(if_false);
  const Tensor b = if_false.beside(if_true);
  check_numbers("where", condition);
  check_numbers("where", a);
  check_numbers("where", b);
  check_broadcast("where", condition.shape(), check_broadcast("where", a.shape(), b.shape()));
  const Array chosen = kernels::where(condition.array(), a.array(), b.array());
  return record("where", kernels::to(chosen, kernels::wider(a.dtype(), b.dtype())), condition,
                {a, [condition](const Tensor& grad) { return where(condition, grad, 0); }},
                {b, [condition](const Tensor& grad) { return where(condition, 0, grad); }});
}

}  // namespace gradus
