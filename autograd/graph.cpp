// record(): from an op's result and rules to a node of the graph. node.cpp makes and frees nodes.
#include "autograd/graph.hpp"

#include <algorithm>
#include <span>

#include "autograd/checks.hpp"
#include "autograd/observer.hpp"

namespace gradus {
namespace {

std::shared_ptr<Node> make_node(std::string_view op, const Array& result, std::span<Input> inputs,
                                std::unique_ptr<JointRule> joint_rule) {
  std::uint64_t newest = 0;
  for (const Input& input : inputs) {
    if (input.tensor.needs_grad()) newest = std::max(newest, input.tensor.node()->sequence);
  }
  auto node = std::make_shared<Node>(op, result, newest);
  bool needs_output = joint_rule && joint_rule->needs_output;
  node->inputs.reserve(inputs.size());
  for (Input& input : inputs) {
    const auto& version = input.tensor.array().storage->version;
    const bool has_rule = input.rule || joint_rule;
    needs_output |= input.rule && input.rule->needs_output;
    node->inputs.push_back(
        {has_rule ? input.tensor.node() : nullptr, std::move(input.rule), version, *version});
  }
  node->joint_rule = std::move(joint_rule);
  if (needs_output) node->output = result;
  node->output_version = *result.storage->version;
  return node;
}

Tensor record_all(std::string_view op, const Array& result, std::span<Input> inputs,
                  std::unique_ptr<JointRule> joint_rule = nullptr) {
  bool needs_grad = false;
  for (const Input& input : inputs) {
    needs_grad |= input.rule || (joint_rule && context.grad_enabled && input.tensor.needs_grad());
  }
  Tensor output(result, needs_grad ? make_node(op, result, inputs, std::move(joint_rule)) : nullptr,
                op);
  for (Observer* observer : observers()) observer->after_op(op, inputs, output);
  return output;
}

}  // namespace

Tensor record(std::string_view op, const Array& result, Input a, YourLine) {
  return record_all(op, result, {&a, 1});
}

Tensor record(std::string_view op, const Array& result, Input a, Input b, YourLine) {
  Input inputs[] = {std::move(a), std::move(b)};
  return record_all(op, result, inputs);
}

Tensor record(std::string_view op, const Array& result, Input a, Input b, Input c, YourLine) {
  Input inputs[] = {std::move(a), std::move(b), std::move(c)};
  return record_all(op, result, inputs);
}

Tensor record_joint(std::string_view op, const Array& result, const std::vector<Tensor>& inputs,
                    std::unique_ptr<JointRule> rule) {
  std::vector<Input> without_rules(inputs.begin(), inputs.end());
  return record_all(op, result, without_rules, std::move(rule));
}

void first_order_only(const char* instead) {
  if (context.grad_enabled) {
    fail("create_graph", "this op's backward is a kernel, so it has no higher-order gradients",
         instead);
  }
}

}  // namespace gradus
