// Reverse-mode differentiation. loss.backward() adds each gradient to its tensor's grad();
// gradients() returns them instead and touches nothing, so threads can share parameters.
#pragma once

#include <vector>

#include "autograd/tensor.hpp"

namespace gradus {

struct GradientOptions {
  bool retain_graph = false;  // keep the graph, to go backward through it again
  bool create_graph = false;  // record the backward pass too, for gradients of gradients
};

// d loss / d input for each input; zeros for one that the loss does not depend on.
std::vector<Tensor> gradients(const Tensor& loss, const std::vector<Tensor>& inputs,
                              GradientOptions options = {}, Caller = {});

}  // namespace gradus
