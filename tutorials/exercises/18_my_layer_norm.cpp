// After lesson 14: Layer norm.
//
// Give each vector along the last axis mean 0 and variance 1, then multiply by the gain and add
// the bias. The variance is the mean squared distance from the mean. Add epsilon to it, so that a
// vector of equal numbers causes no division by 0.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_layer_norm(const Tensor& x, const Tensor& gain, const Tensor& bias) {
  const double epsilon = 1e-5;
  return todo();
}
