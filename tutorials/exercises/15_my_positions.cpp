// After lesson 12: Sinusoidal positions.
//
// Return [length, d_model]. In the row for position p, which counts from 0, columns 2i and 2i + 1
// hold the sine and the cosine of the same angle: p / 10000^(2i / d_model).
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_positions(Index length, Index d_model) {
  const Tensor table = zeros({length, d_model});
  for (Index position = 0; position < length; ++position) {
    for (Index column = 0; column < d_model; ++column) {
      const double value = todo();
      table.set({position, column}, value);
    }
  }
  return table;
}
