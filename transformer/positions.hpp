// Positional encoding (section 3.5). Attention alone cannot tell what order its tokens are in, so
// each position gets a vector of its own: the hands of many clocks, each slower than the last.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

// [length, d_model]
Tensor sinusoidal_positions(Index length, Index d_model, DType dtype = float32, Caller = {});

}  // namespace gradus
