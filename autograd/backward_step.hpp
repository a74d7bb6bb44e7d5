// What the backward pass does at one node, so that no op's rule has to. backward.cpp calls these.
#pragma once

#include <memory>
#include <vector>

#include "autograd/graph.hpp"

namespace gradus {

// From the gradient of a node's result to that of each input, in the input's own shape and dtype.
// The entry for an input that needs no gradient is undefined.
std::vector<Tensor> backward_step(const std::shared_ptr<Node>& node, const Tensor& grad);

// total + grad, where `total` may be undefined. It reuses the memory of one that nobody else sees.
Tensor accumulate(Tensor total, Tensor grad);

// `grad` in memory of its own. Rules may hand one tensor to several inputs, as add's does.
Tensor unshared(Tensor grad);

}  // namespace gradus
