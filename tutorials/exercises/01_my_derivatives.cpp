// After lesson 1: A backward pass by hand.
//
// The forward pass is written. Replace each todo() with a derivative, working from y back to a
// and b. `grad_c` means dy/dc: how much y moves when c does.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

struct Derivatives {
  double y;
  double grad_a;
  double grad_b;
};

Derivatives my_derivatives(double a, double b) {
  const double c = a + b;
  const double d = a * b;
  const double y = c * d + c;

  const double grad_d = todo();
  const double grad_c = todo();
  const double grad_a = todo();
  const double grad_b = todo();
  return {y, grad_a, grad_b};
}
