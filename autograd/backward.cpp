// The backward pass: the chain rule, applied to one node after another, from the loss to the
// leaves. Start at propagate(). backward_step.cpp has the work that is done for a single node.
#include "autograd/backward.hpp"

#include <algorithm>
#include <map>

#include "autograd/backward_checks.hpp"
#include "autograd/backward_step.hpp"
#include "autograd/checks.hpp"
#include "autograd/create.hpp"

namespace gradus {
namespace {

struct Gradient {
  std::shared_ptr<Node> node;
  Tensor value;  // d loss / d (the node's result)
};
using Gradients = std::map<std::uint64_t, Gradient>;  // by the node's sequence number

Gradient take_newest(Gradients& gradients) {
  const auto last = std::prev(gradients.end());  // a map keeps its keys in order
  Gradient newest = std::move(last->second);
  gradients.erase(last);
  return newest;
}

// Returns the gradient of every node that is `wanted`, going back no further than `oldest`. For
// backward(), those are the leaves and what retain_grad() marked, and `oldest` is 0.
//
// A result that is used twice gets the sum of two gradients, so a node must wait for all its users.
// They are all newer than it. Taking the newest node first is therefore always safe.
template <class Wanted>
Gradients propagate(const Tensor& loss, bool retain_graph, std::uint64_t oldest, Wanted wanted) {
  Gradients found;
  Gradients pending;
  pending[loss.node()->sequence] = {loss.node(), ones(loss.shape(), loss.dtype())};

  while (!pending.empty()) {
    auto [node, grad] = take_newest(pending);
    if (wanted(*node)) found[node->sequence] = {node, grad};
    if (node->sequence <= oldest && !node->is_leaf()) break;

    std::vector<Tensor> input_grads = backward_step(node, grad);
    grad = {};  // done with, so that accumulate() may reuse its memory
    for (std::size_t i = 0; i < input_grads.size(); ++i) {
      const std::shared_ptr<Node>& input = node->inputs[i].source;
      if (!input || input->sequence < oldest) continue;
      Gradient& total = pending[input->sequence];
      total.node = input;
      total.value = accumulate(std::move(total.value), std::move(input_grads[i]));
    }
    if (!retain_graph) node->release();
  }
  return found;
}

}  // namespace

void Tensor::backward(BackwardOptions options, Caller) const {
  check_loss("backward", *this);
  const NoGrad no_grad;
  Gradients found =
      propagate(*this, options.retain_graph, 0, [](const Node& node) { return node.keeps_grad; });
  for (auto& [sequence, gradient] : found) {
    Tensor& total = gradient.node->grad;
    total = unshared(accumulate(std::move(total), std::move(gradient.value)));
  }
}

std::vector<Tensor> gradients(const Tensor& loss, const std::vector<Tensor>& inputs,
                              GradientOptions options, Caller) {
  check_loss("gradients", loss);
  if (inputs.empty()) return {};
  std::vector<std::uint64_t> wanted;
  for (const Tensor& input : inputs) {
    if (!input.needs_grad()) {
      fail("gradients", fmt::format("no gradient is tracked for the input {}", describe(input)),
           "call requires_grad() on it before the forward pass");
    }
    wanted.push_back(input.node()->sequence);
  }
  std::sort(wanted.begin(), wanted.end());

  const Temporarily recording(context.grad_enabled, options.create_graph);
  const bool retain_graph = options.retain_graph || options.create_graph;
  Gradients found = propagate(loss, retain_graph, wanted.front(), [&](const Node& node) {
    return std::binary_search(wanted.begin(), wanted.end(), node.sequence);
  });

  std::vector<Tensor> results;
  results.reserve(inputs.size());
  for (const Tensor& input : inputs) {
    Tensor& grad = found[input.node()->sequence].value;
    grad = grad.defined() ? unshared(std::move(grad)) : zeros(input.shape(), input.dtype());
    results.push_back(grad);
  }
  return results;
}

}  // namespace gradus
