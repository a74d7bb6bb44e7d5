// A loss is one number that says how wrong a model is. For predicting numbers use mse_loss; for
// choosing among classes use cross_entropy, which is an op of the engine.
#pragma once

#include "autograd/ops/cross_entropy.hpp"

namespace gradus {

// The mean squared error. The shapes must be equal.
Tensor mse_loss(const Tensor& prediction, const Tensor& target, Caller = {});

}  // namespace gradus
