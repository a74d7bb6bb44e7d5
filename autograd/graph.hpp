// The graph: each op leaves a Node that points to the nodes of its inputs and holds its backward
// rules. An op calls record() to make one. Read backward.cpp next: it walks what is built here.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "autograd/context.hpp"
#include "autograd/rule.hpp"
#include "autograd/tensor.hpp"

namespace gradus {

// From an op to one of its inputs.
struct Edge {
  std::shared_ptr<Node> source;                      // null if this input needs no gradient
  std::unique_ptr<Rule<Tensor>> rule;                // from the output's gradient to this input's
  std::shared_ptr<const std::uint64_t> version_now;  // how often the input has been written to
  std::uint64_t version = 0;                         // and how often it had been when the op ran
};

using JointRule = Rule<std::vector<Tensor>>;  // the gradients of all inputs at once

// `inputs` is the graph, and `grad` is where a leaf's gradient ends up. The rest serves errors,
// pictures and the freeing of memory.
struct Node {
  Node(std::string_view op, const Array& result, std::uint64_t newest_input = 0);
  ~Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  std::uint64_t sequence;  // counts up, so a node is always newer than its inputs
  Origin origin;
  std::string name;  // of the result, if it was given one
  Shape shape;       // of the result
  DType dtype;

  std::vector<Edge> inputs;  // none for a leaf: a tensor on which requires_grad() was called
  std::unique_ptr<JointRule> joint_rule;
  Array output;  // kept only if a rule asks for it
  std::uint64_t output_version = 0;

  bool keeps_grad = false;
  Tensor grad;

  void release();  // lets go of the inputs, and of every tensor that the rules captured
  bool released = false;
  bool is_leaf() const { return inputs.empty() && !released; }
};

// An op's input, with the rule for its gradient. Ids and masks, which have none, go without a rule.
struct Input {
  Input(const Tensor& tensor) : tensor(tensor) {}

  template <class Lambda>
  Input(const Tensor& tensor, Lambda lambda) : tensor(tensor) {
    if (context.grad_enabled && tensor.needs_grad()) {
      rule = std::make_unique<LambdaRule<Tensor, Lambda>>(std::move(lambda));
    }
  }

  const Tensor& tensor;
  std::unique_ptr<Rule<Tensor>> rule;
};

// Wraps an op's result in a Tensor and, if any input needs a gradient, adds the op to the graph.
// A rule returns its input's gradient, and may leave it in the broadcast shape: the engine sums it
// back. Capture inputs by value. To use the result, take it as a second parameter. Like
// `Caller`, `YourLine` is never passed.
//
//   record("square", (x * x).array(), {x, [x](const Tensor& grad) { return grad * 2 * x; }});
Tensor record(std::string_view op, const Array& result, Input a, YourLine = {});
Tensor record(std::string_view op, const Array& result, Input a, Input b, YourLine = {});
Tensor record(std::string_view op, const Array& result, Input a, Input b, Input c, YourLine = {});

// The part of record_jointly() that is not a template.
Tensor record_joint(std::string_view op, const Array& result, const std::vector<Tensor>& inputs,
                    std::unique_ptr<JointRule> rule);

// For an op whose gradients share work: one rule returns them all, in the order of `inputs`.
template <class Lambda>
Tensor record_jointly(std::string_view op, const Array& result, const std::vector<Tensor>& inputs,
                      Lambda rule, YourLine = {}) {
  auto held = std::make_unique<LambdaRule<std::vector<Tensor>, Lambda>>(std::move(rule));
  return record_joint(op, result, inputs, std::move(held));
}

// A rule that calls a kernel instead of tensor ops cannot itself be differentiated. It starts with
// this, which refuses create_graph and suggests `instead`.
void first_order_only(const char* instead);

}  // namespace gradus
