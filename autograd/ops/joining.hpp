// Putting tensors together and taking them apart.
#pragma once

#include <vector>

#include "autograd/tensor.hpp"

namespace gradus {

// End to end along an axis: [2, 3] and [5, 3] along axis 0 give [7, 3].
Tensor concatenate(const std::vector<Tensor>& parts, int axis = 0, Caller = {});

// Side by side along a new axis: four of [2, 3] along axis 0 give [4, 2, 3].
Tensor stack(const std::vector<Tensor>& parts, int axis = 0, Caller = {});

// Views of `size` positions each along an axis; the last may be shorter.
std::vector<Tensor> split(const Tensor& x, Index size, int axis = 0, Caller = {});

}  // namespace gradus
