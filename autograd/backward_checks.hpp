// What the backward pass checks, so that a mistake gives an error instead of a wrong gradient.
#pragma once

#include "autograd/graph.hpp"

namespace gradus {

void check_loss(std::string_view op, const Tensor& loss);  // one number, with a graph behind it

// The rules must see the numbers that the forward pass saw.
void check_unchanged(const Node& node);

// What the rules returned: a gradient for each input, in a shape that the input broadcasts to.
void check_gradient_count(const Node& node, std::size_t count);
void check_broadcast_gradient(const Node& node, std::size_t input, const Tensor& grad);

}  // namespace gradus
