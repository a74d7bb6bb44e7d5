// Write dA for the gradient of the loss with respect to A. For C = A·B, the gradients are two more
// products: dA = dC·Bᵀ and dB = Aᵀ·dC.
#include "autograd/ops/matmul.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {
namespace {

void check_product(std::string_view op, const Tensor& a, const Tensor& b) {
  check_numbers(op, a);
  check_numbers(op, b);
  const auto refuse = [&](const std::string& reason, const std::string& hint) {
    fail(op, fmt::format("cannot multiply {} by {}: {}", a.shape(), b.shape(), reason), hint);
  };
  if (a.rank() == 0 || b.rank() == 0) refuse("a single number is no matrix", "use a * b");

  const Index columns = a.shape().back();
  const Index rows = b.shape()[std::max(b.rank() - 2, 0)];
  if (columns != rows) {
    std::string hint;
    if (a.rank() > 1 && a.size(-2) == rows) hint = "did you mean transpose(a)?";
    if (b.size(-1) == columns) hint = "did you mean transpose(b)?";
    refuse(fmt::format("{} columns meet {} rows", columns, rows), op == "matmul" ? hint : "");
  }
  if (!broadcast(a.shape().axes(0, a.rank() - 2), b.shape().axes(0, b.rank() - 2))) {
    refuse("the axes before the last two do not broadcast", "");
  }
}

// [..., n] as one tall matrix [rows, n].
Tensor as_rows(const Tensor& x) {
  return reshape(x, {x.shape().axes(0, x.rank() - 1).count(), x.shape().back()});
}

// dB = Aᵀ·dC is the last line. The two cases before it give the same numbers, only sooner.
Tensor gradient_of_b(const Tensor& a, const Tensor& b, const Tensor& grad) {
  // One B served the whole batch. Stacking the batch's rows lets the product do the summing.
  if (b.rank() == 2 && a.rank() > 2) return gradient_of_b(as_rows(a), b, as_rows(grad));
  // B is a transposed view. (dCᵀ·A)ᵀ is the same numbers, laid out as B is.
  if (b.strides().back() != 1) return transpose(matmul(transpose(grad), a));
  return matmul(transpose(a), grad);
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b, Caller caller) {
  check_product("matmul", a, b);
  if (b.rank() == 1) return squeeze(matmul(a, unsqueeze(b, 1), caller), -1, caller);
  if (a.rank() == 1) return squeeze(matmul(unsqueeze(a, 0), b, caller), -2, caller);

  const Array product = kernels::matmul(a.array(), b.array());
  return record("matmul", product,  //
                {a, [b](const Tensor& grad) { return matmul(grad, transpose(b)); }},
                {b, [a, b](const Tensor& grad) { return gradient_of_b(a, b, grad); }});
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias, Caller caller) {
  check_product("linear", x, weight);
  check_numbers("linear", bias);
  if (weight.rank() != 2 || bias.shape() != Shape{weight.shape().back()}) {
    fail("linear", fmt::format("needs a weight [in, out] and a bias [out], but got {} and {}",
                               weight.shape(), bias.shape()));
  }
  if (x.rank() == 1) return squeeze(linear(unsqueeze(x, 0), weight, bias, caller), 0, caller);

  const Array result = kernels::matmul(x.array(), weight.array(), &bias.array());
  return record(
      "linear", result,
      {x, [weight](const Tensor& grad) { return matmul(grad, transpose(weight)); }},
      {weight, [x, weight](const Tensor& grad) { return gradient_of_b(x, weight, grad); }},
      {bias, [](const Tensor& grad) { return grad; }});
}

}  // namespace gradus
