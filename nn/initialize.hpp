// Random starting values for parameters. If all weights started equal, they would all get the same
// gradient and stay equal. manual_seed() makes the choice repeatable.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

Tensor uniform_parameter(const Shape& shape, double bound, Caller = {});  // from −bound to bound
Tensor normal_parameter(const Shape& shape, double standard_deviation, Caller = {});

}  // namespace gradus
