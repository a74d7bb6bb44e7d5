#include "autograd/backward_checks.hpp"

#include "autograd/checks.hpp"

namespace gradus {
namespace {

std::string describe_input(const Node& node, std::size_t i) {
  const std::string which = fmt::format("input {} of {}", i + 1, node.origin.op);
  const Node* input = node.inputs[i].source.get();
  if (input == nullptr) return which;
  const std::string name = input->name.empty() ? "" : input->name + ", ";
  return fmt::format("{} ({}{} {})", which, name, input->dtype, input->shape);
}

}  // namespace

void check_loss(std::string_view op, const Tensor& loss) {
  check_defined(op, loss);
  if (loss.numel() != 1) {
    fail(op, fmt::format("the loss must be one number, but it is {}", describe(loss)),
         "reduce it with sum() or mean()");
  }
  if (!loss.needs_grad()) {
    fail(op, "the loss does not depend on any tensor that needs a gradient",
         "call requires_grad() before the forward pass, and run it outside any NoGrad");
  }
}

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

void check_gradient_count(const Node& node, std::size_t count) {
  if (count != node.inputs.size()) {
    fail("backward",
         fmt::format("the rule returned {} gradients for {} inputs", count, node.inputs.size()));
  }
}

void check_broadcast_gradient(const Node& node, std::size_t input, const Tensor& grad) {
  if (!grad.defined() ||
      broadcast(node.inputs[input].source->shape, grad.shape()) != grad.shape()) {
    fail("backward",
         fmt::format("the rule returned {} as the gradient of {}",
                     grad.defined() ? describe(grad) : "nothing", describe_input(node, input)),
         "a gradient has the shape of its input");
  }
}

}  // namespace gradus
