// y = exp(x) / Σ exp(x). The kernels work along the last axis; any other is swapped there and back.
#include "autograd/ops/softmax.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/arithmetic.hpp"
#include "autograd/ops/functions.hpp"
#include "autograd/ops/reductions.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {
namespace {

// dx = y·(dy − Σ dy·y): a score gains when its weight's gradient is above the weighted average.
// That is softmax's whole rule. It is recorded, with rules of its own that you can skip, only so
// that softmax has second derivatives.
Tensor softmax_backward(const Tensor& dy, const Tensor& y) {
  const Array dx = kernels::softmax_backward(dy.array(), y.array());
  return record("softmax_backward", dx,
                {dy, [y](const Tensor& grad) { return softmax_backward(grad, y); }},
                {y, [dy, y](const Tensor& grad) {
                   return grad * (dy - sum(dy * y, -1, true)) - dy * sum(grad * y, -1, true);
                 }});
}

}  // namespace

Tensor softmax(const Tensor& x, int axis, Caller caller) {
  check_numbers("softmax", x);
  if (check_axis("softmax", x, axis) != x.rank() - 1) {
    return transpose(softmax(transpose(x, axis, -1), -1, caller), axis, -1, caller);
  }
  const Array weights = kernels::softmax(x.array());
  return record("softmax", weights,
                {x, [](const Tensor& grad, const Tensor& y) { return softmax_backward(grad, y); }});
}

// dx = dy − softmax(x)·Σ dy, and softmax(x) is exp(y).
Tensor log_softmax(const Tensor& x, int axis, Caller caller) {
  check_numbers("log_softmax", x);
  if (check_axis("log_softmax", x, axis) != x.rank() - 1) {
    return transpose(log_softmax(transpose(x, axis, -1), -1, caller), axis, -1, caller);
  }
  const Array logs = kernels::log_softmax(x.array());
  return record("log_softmax", logs, {x, [](const Tensor& grad, const Tensor& y) {
                                        return grad - exp(y) * sum(grad, -1, true);
                                      }});
}

}  // namespace gradus
