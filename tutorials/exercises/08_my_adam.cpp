// After lesson 6: One step of Adam.
//
// Keep a running mean of the gradient, and one of its square. Each keeps the fraction beta of its
// old value, and takes the rest from the new one. Both start at 0, and so are too small at first:
// after n steps, divide by 1 − betaⁿ to make up for it. Then move the parameter downhill by
//
//   rate · mean / (√mean_square + epsilon)
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

// What Adam remembers about one parameter.
struct AdamMemory {
  int steps = 0;
  Tensor mean = tensor(0);
  Tensor mean_square = tensor(0);
};

void my_adam(const Tensor& parameter, AdamMemory& memory, double rate) {
  const double beta1 = 0.9;    // for the mean
  const double beta2 = 0.999;  // for the mean square
  const double epsilon = 1e-8;
  const NoGrad no_grad;
  const Tensor grad = parameter.grad();

  memory.steps += 1;
  memory.mean = todo();
  memory.mean_square = todo();
  const Tensor change = todo();
  parameter.assign(parameter + change);
}
