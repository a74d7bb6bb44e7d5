// Activations: the bends between a network's linear layers. Without them, any stack of linear
// layers would be just one linear layer.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

Tensor relu(const Tensor& x, Caller = {});       // max(x, 0)
Tensor sigmoid(const Tensor& x, Caller = {});    // 1 / (1 + e⁻ˣ), between 0 and 1
Tensor tanh(const Tensor& x, Caller = {});       // the same S shape, between −1 and 1
Tensor gelu(const Tensor& x, Caller = {});       // a smooth relu: x·Φ(x), with Φ the normal CDF
Tensor gelu_tanh(const Tensor& x, Caller = {});  // the approximation of gelu that GPT-2 uses

}  // namespace gradus
