#include "autograd/inspect/backward_stepper.hpp"

#include "autograd/inspect/names.hpp"
#include "autograd/inspect/print.hpp"

namespace gradus {
namespace {

// Short values share the label's line; a matrix goes below it.
std::string labelled_gradient(const std::string& label, const Tensor& grad) {
  const std::string values = to_string(grad);
  if (values.find('\n') == std::string::npos) return fmt::format("\n  {}: {}", label, values);
  std::string text = fmt::format("\n  {}: {}\n    ", label, grad.shape());
  for (const char letter : values) text += letter == '\n' ? "\n    " : std::string(1, letter);
  return text;
}

}  // namespace

std::string to_string(const BackwardStep& step) {
  const Node& node = step.node;
  const std::string name = node.name.empty() ? "" : node.name + " = ";
  std::string text = fmt::format("backward of {}{}", name, to_string(node.origin));
  text += labelled_gradient("gradient in", step.grad);
  for (std::size_t i = 0; i < step.input_grads.size(); ++i) {
    if (!step.input_grads[i].defined()) continue;
    const Node& input = *node.inputs[i].source;
    const std::string label = fmt::format("gradient out to input {} ({})", i + 1,
                                          input.name.empty() ? input.origin.op : input.name);
    text += labelled_gradient(label, step.input_grads[i]);
  }
  return text;
}

void BackwardStepper::after_backward(const Node& node, const Tensor& grad,
                                     std::span<const Tensor> input_grads) {
  if (!name_matches(pattern_, node.origin.op) && !name_matches(pattern_, node.name) &&
      !lies_in(pattern_, node.origin)) {
    return;
  }
  const BackwardStep step{node, grad, input_grads};
  if (callback_) return callback_(step);
  fmt::print("{}\n", step);
}

}  // namespace gradus
