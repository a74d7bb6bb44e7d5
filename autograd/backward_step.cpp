// One step of the backward pass: run a node's rules. Start at backward_step().
#include "autograd/backward_step.hpp"

#include "autograd/backward_checks.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/observer.hpp"
#include "autograd/ops/arithmetic.hpp"
#include "autograd/ops/reductions.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {
namespace {

// An input that was broadcast was used many times, so its gradient is the sum over those uses.
Tensor fit_to_input(const Node& node, std::size_t i, Tensor grad) {
  const Node& input = *node.inputs[i].source;
  if (grad.defined() && grad.shape() == input.shape && grad.dtype() == input.dtype) return grad;
  check_broadcast_gradient(node, i, grad);
  return to(sum_to_size(grad, input.shape), input.dtype);
}

// The debugger kit reads these arguments too, to show the gradients going out.
void after_backward(const Node& node, const Tensor& grad, const std::vector<Tensor>& input_grads) {
  for (Observer* observer : observers()) observer->after_backward(node, grad, input_grads);
}

}  // namespace

std::vector<Tensor> backward_step(const std::shared_ptr<Node>& node, const Tensor& grad) {
  const Temporarily where(context.backward_of, &node->origin);  // for errors
  check_unchanged(*node);
  for (Observer* observer : observers()) observer->before_backward(*node, grad);

  const Tensor output = node->output.storage ? Tensor(node->output, node) : Tensor();
  std::vector<Tensor> input_grads(node->inputs.size());
  if (node->joint_rule) input_grads = node->joint_rule->apply(grad, output);
  check_gradient_count(*node, input_grads.size());
  for (std::size_t i = 0; i < input_grads.size(); ++i) {
    const Edge& edge = node->inputs[i];
    if (edge.rule) input_grads[i] = edge.rule->apply(grad, output);
    input_grads[i] = edge.source ? fit_to_input(*node, i, std::move(input_grads[i])) : Tensor();
  }

  after_backward(*node, grad, input_grads);
  return input_grads;
}

// This is total + grad. The rest saves memory, by adding into one that nobody else can see.
Tensor accumulate(Tensor total, Tensor grad) {
  if (!total.defined()) return grad;
  if (!total.is_sole_owner()) std::swap(total, grad);
  if (!total.is_sole_owner() || context.grad_enabled) return total + grad;
  kernels::add_to(total.write(), grad.array());
  return total;
}

// A gradient may stay part of a graph only if create_graph asked for that.
Tensor unshared(Tensor grad) {
  const bool alone = grad.is_sole_owner() && grad.array().layout.is_contiguous();
  if (alone && (context.grad_enabled || !grad.needs_grad())) return grad;
  return clone(grad);
}

}  // namespace gradus
