// Dropout zeroes each element with probability `rate`, so that a network cannot lean on any one,
// and scales the rest by 1 / (1 − rate) to keep the average. nn's Dropout layer is off in eval().
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

Tensor dropout(const Tensor& x, double rate, Caller = {});

}  // namespace gradus
