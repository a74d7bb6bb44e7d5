// After lesson 15: The causal mask.
//
// Make a grid [length, length] with a row for each query and a column for each key: 1 where the
// query may attend to the key, and 0 where that would be looking ahead. arange(), a comparison and
// broadcasting will do it without a loop.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Mask my_causal_mask(Index length) {
  const Tensor grid = todo();
  return Mask::allowing(grid);
}
