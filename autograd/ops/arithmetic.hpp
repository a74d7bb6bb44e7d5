// Element by element +, −, × and ÷ of two tensors, or of a tensor and a number. Shapes broadcast.
// These are the simplest ops: read arithmetic.cpp to see how every op is made.
#pragma once

#include "autograd/ops/operand.hpp"

namespace gradus {

Tensor add(const Tensor& a, const Tensor& b, Caller = {});
Tensor subtract(const Tensor& a, const Tensor& b, Caller = {});
Tensor multiply(const Tensor& a, const Tensor& b, Caller = {});
Tensor divide(const Tensor& a, const Tensor& b, Caller = {});
Tensor negate(const Tensor& x, Caller = {});

Tensor operator+(const Operand& a, const Operand& b);
Tensor operator-(const Operand& a, const Operand& b);
Tensor operator*(const Operand& a, const Operand& b);
Tensor operator/(const Operand& a, const Operand& b);
Tensor operator-(const Operand& x);

}  // namespace gradus
