// Softmax turns any scores into positive weights that sum to 1: exp(x) / Σ exp(x) along an axis.
// A score of −∞ gets weight 0, and a row of nothing else gets all zeros.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

Tensor softmax(const Tensor& x, int axis = -1, Caller = {});
Tensor log_softmax(const Tensor& x, int axis = -1, Caller = {});  // exact for tiny weights too

}  // namespace gradus
