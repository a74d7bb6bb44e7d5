// After lesson 3: An op with two inputs, and so with two rules.
//
// Each rule returns the gradient of the loss with respect to its own input. If an input was
// broadcast, the engine does the summing for you.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_divide(const Tensor& a, const Tensor& b) {
  const Tensor result = a / b;
  const auto rule_for_a = [=](const Tensor& grad) -> Tensor { return todo(); };
  const auto rule_for_b = [=](const Tensor& grad) -> Tensor { return todo(); };
  return record("my_divide", result.array(), {a, rule_for_a}, {b, rule_for_b});
}
