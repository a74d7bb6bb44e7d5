// After lesson 6: Find the bug. The loss falls, climbs back, and never settles.
//
// This fits a line by plain gradient descent. The rate is not to blame.
//
//   ./run debug bug_swinging
//   break descend, continue, and `grad weight`. Then `continue` and look again, a few times.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

void descend(const Tensor& weight, const Tensor& bias, double rate) {
  const NoGrad no_grad;
  weight.assign(weight - rate * weight.grad());
  bias.assign(bias - rate * bias.grad());
}

// Returns the loss at each step.
std::vector<double> fit_line(const Tensor& x, const Tensor& y, int steps, double rate) {
  const Tensor weight = tensor(0).requires_grad();
  const Tensor bias = tensor(0).requires_grad();
  std::vector<double> losses;
  for (int step = 0; step < steps; ++step) {
    const Tensor guess = weight * x + bias;
    const Tensor loss = mse_loss(guess, y);
    loss.backward();
    descend(weight, bias, rate);
    losses.push_back(loss.item());
  }
  return losses;
}
