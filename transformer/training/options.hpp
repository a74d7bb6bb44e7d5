// The trainer's settings, and the learning rate and the optimizer that they describe.
#pragma once

#include <cstdint>
#include <memory>

#include "nn/optimizers.hpp"
#include "nn/schedules.hpp"

namespace gradus {

struct TrainingOptions {
  Index steps = 1000;
  double learning_rate = 1e-3;  // at its peak, between a warm-up and a straight fall to 0
  Index warmup_steps = steps / 10;
  Schedule schedule = {};  // replaces the two above

  double label_smoothing = 0;
  double weight_decay = 0;
  double max_grad_norm = 1;  // 0 for no clipping
  std::uint64_t seed = 0;    // for dropout

  // Into how many parts to cut each batch, for threads to work on; 0 chooses. It changes only the
  // rounding, and any random numbers that a model of yours draws other than through dropout.
  Index shares = 0;
};

double learning_rate_at(Index step, const TrainingOptions& options);

// `yours`, if it agrees with the options. If that is null, Adam with the paper's betas.
std::unique_ptr<Optimizer> optimizer_for(const Module& model, const TrainingOptions& options,
                                         std::unique_ptr<Optimizer> yours);

}  // namespace gradus
