// BackwardStepper: calls you at each step of a backward pass, with the gradient coming in and the
// gradients going out. The debugger's break-backward command shows the same.
//
//   const BackwardStepper stepper("softmax");  // prints the step of every softmax
//   loss.backward();
#pragma once

#include <functional>
#include <string>

#include "autograd/observer.hpp"

namespace gradus {

// Valid only during the call. Copy the tensors that you want to keep.
struct BackwardStep {
  const Node& node;                     // node.origin has the op, the layer and the forward line
  const Tensor& grad;                   // d loss / d the op's result
  std::span<const Tensor> input_grads;  // this op's share of d loss / d each input, if it needs one
};
std::string to_string(const BackwardStep& step);

class BackwardStepper : public Observer {
 public:
  using Callback = std::function<void(const BackwardStep&)>;

  // `pattern` names an op, a tensor that was given a name, or a layer with all that is inside it.
  // In it, * stands for any text. Without a callback, each step is printed.
  explicit BackwardStepper(std::string pattern = "*", Callback callback = {})
      : pattern_(std::move(pattern)), callback_(std::move(callback)) {}

 private:
  void after_backward(const Node& node, const Tensor& grad,
                      std::span<const Tensor> input_grads) override;

  std::string pattern_;
  Callback callback_;
};

}  // namespace gradus

template <>
struct fmt::formatter<gradus::BackwardStep> : gradus::FormatWithToString {};
