// After lesson 2: Divide each row by its own sum, without a loop.
//
//   [[1, 3],     becomes     [[0.25, 0.75],
//    [2, 2]]                  [0.5,  0.5 ]]
//
// A row runs along the last axis, and x may have any number of axes before it.
// autograd/ops/reductions.hpp says what sum() can do.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_broadcast(const Tensor& x) {
  const Tensor totals = todo();
  return x / totals;
}
