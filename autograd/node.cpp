// A node's birth and death, arranged so that many threads and very deep graphs are no problem.
// Nothing here bears on gradients, so you can skip it.
#include <atomic>

#include "autograd/graph.hpp"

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

}  // namespace gradus
