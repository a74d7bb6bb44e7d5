// The training loop, for any SequenceModel and any task:
//
//   Trainer trainer(model, {.steps = 1500, .learning_rate = 5e-3});
//   std::vector<double> losses = trainer.run(generated_task(my_example));
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "transformer/sequence_model.hpp"
#include "transformer/training/batch.hpp"
#include "transformer/training/options.hpp"
#include "transformer/training/shares.hpp"

namespace gradus {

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

 private:
  Tensor loss_of(const Batch& batch) const;
  BackwardPass compute_gradients(const Batch& batch) const;
};

}  // namespace gradus
