// After lesson 3: The backward rule of relu.
//
// relu keeps positive numbers, and turns the others into 0. Its rule is given `grad`, the gradient
// of the loss with respect to the result. Return the gradient with respect to x.
// A comparison such as `x > 0` gives a tensor of 1s and 0s.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_relu(const Tensor& x) {
  const Tensor result = where(x > 0, x, 0);
  const auto rule = [x](const Tensor& grad) -> Tensor { return todo(); };
  return record("my_relu", result.array(), {x, rule});
}
