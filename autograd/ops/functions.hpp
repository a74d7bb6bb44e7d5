// The functions of first-year calculus, applied to each element. activations.hpp has more.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

Tensor pow(const Tensor& x, double exponent, Caller = {});
Tensor exp(const Tensor& x, Caller = {});
Tensor log(const Tensor& x, Caller = {});
Tensor sqrt(const Tensor& x, Caller = {});
Tensor sin(const Tensor& x, Caller = {});
Tensor cos(const Tensor& x, Caller = {});
Tensor abs(const Tensor& x, Caller = {});
Tensor clamp(const Tensor& x, double low, double high, Caller = {});

}  // namespace gradus
