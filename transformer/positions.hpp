// Positional encoding (section 3.5). Attention alone cannot tell what order its tokens are in, so
// each position gets a vector of its own: the hands of many clocks, each slower than the last.
#pragma once

#include <functional>

#include "autograd/tensor.hpp"

namespace gradus {

// [length, d_model]
Tensor sinusoidal_positions(Index length, Index d_model, DType dtype = float32, Caller = {});

using PositionsFunction = std::function<Tensor(Index length, Index d_model)>;  // [length, d_model]

// The sinusoids, or a function of yours, worked out once for all but very long inputs.
class PositionTable {
 public:
  PositionTable(Index d_model, PositionsFunction yours);
  Tensor rows(Index first, Index count, DType dtype) const;  // [count, d_model]

 private:
  PositionsFunction yours_;
  Tensor early_rows_;
};

}  // namespace gradus
