// The training loop, for any SequenceModel and any task:
//
//   Trainer trainer(model, {.steps = 1500, .learning_rate = 5e-3});
//   std::vector<double> losses = trainer.run(generated_task(my_example));
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "nn/optimizers.hpp"
#include "nn/schedules.hpp"
#include "transformer/sequence_model.hpp"
#include "transformer/training/batch.hpp"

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

class Trainer {
 public:
  // Without an optimizer of yours, it uses Adam with the paper's betas, 0.9 and 0.98.
  explicit Trainer(const SequenceModel& model, TrainingOptions options = {},
                   std::unique_ptr<Optimizer> optimizer = nullptr, Caller = {});
  explicit Trainer(SequenceModel&&, TrainingOptions = {}) = delete;  // the model must outlive it

  // Forward, backward and update on one batch. Returns the loss before the update. If the loss or a
  // gradient is not finite, it throws and leaves the weights as they were.
  double step(const Batch& batch, Caller = {});

  // Steps until options.steps are done, and returns the loss at each.
  using Callback = std::function<void(Index steps_done, double loss)>;
  std::vector<double> run(const Task& task, const Callback& after_step = {}, Caller = {});

  const SequenceModel& model;
  TrainingOptions options;
  std::unique_ptr<Optimizer> optimizer;
  Index steps_done = 0;
};

}  // namespace gradus
