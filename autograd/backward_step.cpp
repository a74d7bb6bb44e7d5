#include "autograd/backward_step.hpp"

#include "autograd/checks.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/observer.hpp"
#include "autograd/ops/arithmetic.hpp"
#include "autograd/ops/reductions.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {
namespace {

std::string describe_input(const Node& node, std::size_t i) {
  const std::string which = fmt::format("input {} of {}", i + 1, node.origin.op);
  const Node* input = node.inputs[i].source.get();
  if (input == nullptr) return which;
  const std::string name = input->name.empty() ? "" : input->name + ", ";
  return fmt::format("{} ({}{} {})", which, name, input->dtype, input->shape);
}

// The rules must see the numbers that the forward pass saw.
void check_unchanged(const Node& node) {
  if (node.released) {
    fail("backward", "an earlier backward pass has already freed this part of the graph",
         "run the forward pass again, or pass {.retain_graph = true} to the first backward");
  }
  const auto changed = [](const std::string& what) {
    fail("backward", what + " was changed after the forward pass",
         "call backward() before you write to a tensor or step the optimizer");
  };
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const Edge& edge = node.inputs[i];
    if (*edge.version_now != edge.version) changed(describe_input(node, i));
    // Nor may an input differ from what its own op made, or the gradient would flow on to numbers
    // that had no effect.
    if (edge.source && !edge.source->is_leaf() && edge.source->output_version != edge.version) {
      fail("backward", describe_input(node, i) + " was overwritten, which the graph cannot record",
           "make a new tensor instead, as with where(condition, new_value, x)");
    }
  }
  if (node.output.storage && *node.output.storage->version != node.output_version) {
    changed(fmt::format("the result of {} ({} {})", node.origin.op, node.dtype, node.shape));
  }
}

// An input that was broadcast was used many times, so its gradient is the sum over those uses.
Tensor fit_to_input(const Node& node, std::size_t i, Tensor grad) {
  const Node& input = *node.inputs[i].source;
  if (grad.defined() && grad.shape() == input.shape && grad.dtype() == input.dtype) return grad;
  if (!grad.defined() || broadcast(input.shape, grad.shape()) != grad.shape()) {
    fail("backward",
         fmt::format("the rule returned {} as the gradient of {}",
                     grad.defined() ? describe(grad) : "nothing", describe_input(node, i)),
         "a gradient has the shape of its input");
  }
  return to(sum_to_size(grad, input.shape), input.dtype);
}

// The debugger kit reads these arguments too, to show the gradients going out.
void after_backward(const Node& node, const Tensor& grad, const std::vector<Tensor>& input_grads) {
  for (Observer* observer : observers()) observer->after_backward(node, grad, input_grads);
}

}  // namespace

std::vector<Tensor> backward_step(const std::shared_ptr<Node>& node, const Tensor& grad) {
  const Temporarily where(context.backward_of, &node->origin);
  check_unchanged(*node);
  for (Observer* observer : observers()) observer->before_backward(*node, grad);

  const Tensor output = node->output.storage ? Tensor(node->output, node) : Tensor();
  std::vector<Tensor> input_grads(node->inputs.size());
  if (node->joint_rule) input_grads = node->joint_rule->apply(grad, output);
  if (input_grads.size() != node->inputs.size()) {
    fail("backward", fmt::format("the rule returned {} gradients for {} inputs", input_grads.size(),
                                 node->inputs.size()));
  }
  for (std::size_t i = 0; i < input_grads.size(); ++i) {
    const Edge& edge = node->inputs[i];
    if (edge.rule) input_grads[i] = edge.rule->apply(grad, output);
    input_grads[i] = edge.source ? fit_to_input(*node, i, std::move(input_grads[i])) : Tensor();
  }

  after_backward(*node, grad, input_grads);
  return input_grads;
}

Tensor accumulate(Tensor total, Tensor grad) {
  if (!total.defined()) return grad;
  if (!total.is_sole_owner()) std::swap(total, grad);
  if (!total.is_sole_owner() || context.grad_enabled) return total + grad;
  kernels::add_to(total.write(), grad.array());
  return total;
}

Tensor unshared(Tensor grad) {
  const bool alone = grad.is_sole_owner() && grad.array().layout.is_contiguous();
  if (alone && (context.grad_enabled || !grad.needs_grad())) return grad;
  return clone(grad);
}

}  // namespace gradus
