#include "autograd/graph.hpp"

#include <algorithm>
#include <atomic>
#include <span>

#include "autograd/checks.hpp"
#include "autograd/observer.hpp"

namespace gradus {
namespace {

// Threads take numbers a thousand at a time, since one counter for all would make them queue.
std::uint64_t sequence_number_after(std::uint64_t older) {
  constexpr std::uint64_t batch = 1000;
  static std::atomic<std::uint64_t> handed_out = 0;
  static thread_local std::uint64_t next = 0;
  if (next % batch == 0 || next <= older) next = handed_out += batch;
  return next++;
}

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
    const std::shared_ptr<Storage>& storage = input.tensor.array().storage;
    const bool has_rule = input.rule || joint_rule;
    needs_output |= input.rule && input.rule->needs_output;
    node->inputs.push_back({has_rule ? input.tensor.node() : nullptr, std::move(input.rule),
                            storage, storage->version});
  }
  node->joint_rule = std::move(joint_rule);
  if (needs_output) node->output = result;
  node->output_version = result.storage->version;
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

Node::Node(std::string_view op, const Array& result, std::uint64_t newest_input)
    : sequence(sequence_number_after(newest_input)),
      origin(Origin::here(op)),
      shape(result.shape()),
      dtype(result.dtype) {}

Node::~Node() { release(); }

// Letting go of an input may destroy its node, which lets go of its own inputs, and so on: through
// a million ops, that recursion would overflow the stack. So the first node to be released keeps a
// list, and the nodes that die with it add their belongings to the list instead of destroying them.
void Node::release() {
  if (inputs.empty()) return;
  struct Belongings {
    std::vector<Edge> inputs;
    std::unique_ptr<JointRule> joint_rule;
  };
  static thread_local std::vector<Belongings>* waiting = nullptr;

  released = true;
  output.storage = nullptr;
  Belongings next{std::move(inputs), std::move(joint_rule)};
  if (waiting != nullptr) return waiting->push_back(std::move(next));

  std::vector<Belongings> list;
  const Temporarily collect(waiting, &list);
  next = {};
  while (!list.empty()) {
    next = std::move(list.back());
    list.pop_back();
    next = {};
  }
}

Tensor record(std::string_view op, const Array& result, Input a) {
  return record_all(op, result, {&a, 1});
}

Tensor record(std::string_view op, const Array& result, Input a, Input b) {
  Input inputs[] = {std::move(a), std::move(b)};
  return record_all(op, result, inputs);
}

Tensor record(std::string_view op, const Array& result, Input a, Input b, Input c) {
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
