// Matrix products, where a transformer does nearly all its arithmetic.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

// [..., rows, inner] by [..., inner, columns] gives [..., rows, columns]; the leading axes
// broadcast. A vector counts as a row on the left, and as a column on the right.
Tensor matmul(const Tensor& a, const Tensor& b, Caller = {});

// x·weight + bias as one op, for x [..., in], weight [in, out] and bias [out].
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias, Caller = {});

}  // namespace gradus
