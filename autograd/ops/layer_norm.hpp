// Layer norm gives each vector along the last axis mean 0 and variance 1, then a learned gain and
// bias:  (x − mean) / √(variance + epsilon) · gain + bias. kernels/layer_norm.cpp has the loops.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

Tensor layer_norm(const Tensor& x, const Tensor& gain, const Tensor& bias, double epsilon = 1e-5,
                  Caller = {});

}  // namespace gradus
