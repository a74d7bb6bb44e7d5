// A schedule gives the learning rate for each step, counting from 0. These rise during a warm-up,
// while Adam's averages still rest on few gradients, then fall so that the weights can settle.
#pragma once

#include <functional>

#include "autograd/shape.hpp"

namespace gradus {

using Schedule = std::function<double(Index step)>;

Schedule constant_schedule(double rate, Index warmup_steps = 0);
Schedule linear_schedule(double peak, Index warmup_steps, Index steps);  // down to 0 after `steps`
Schedule cosine_schedule(double peak, Index warmup_steps, Index steps, double final_rate = 0);

// Equation 3 of the paper: d_model^-0.5 · min(n^-0.5, n · warmup_steps^-1.5) on the nth step.
Schedule paper_schedule(Index d_model, Index warmup_steps);

}  // namespace gradus
