// After lesson 4: Find the bug. The loss is right, but its gradient is not.
//
// The loss says how far two arrows are from pointing the same way, whatever their lengths.
// Stretching w cannot change it, and yet backward() claims that it would.
//
//   ./run debug bug_lost_gradient
//   break direction_loss, continue, `next` until there is a loss, and then `graph loss`
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor direction_of(const Tensor& arrow) {
  const Tensor squares = arrow * arrow;
  const Tensor length = tensor(std::sqrt(sum(squares).item()), arrow.dtype());
  return arrow / length;
}

Tensor direction_loss(const Tensor& w, const Tensor& goal) {
  const Tensor difference = direction_of(w) - direction_of(goal);
  const Tensor loss = sum(difference * difference);
  return loss;
}
