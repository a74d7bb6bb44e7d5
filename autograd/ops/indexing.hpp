// Picking elements by id. The gradient goes back to what was picked, once for each time it was.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

// The table's row for each id: [vocabulary, d_model] and [batch, length] give
// [batch, length, d_model]. The table may have any number of axes after the first.
Tensor embedding(const Tensor& table, const Tensor& ids, Caller = {});

// For axis 1 of a matrix, result[i, j] = x[i, index[i, j]]. The result has the shape of `index`.
Tensor gather(const Tensor& x, int axis, const Tensor& index, Caller = {});

}  // namespace gradus
