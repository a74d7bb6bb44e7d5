#include "transformer/training/trainer.hpp"

#include <cmath>

#include "transformer/training/checks.hpp"

namespace gradus {

Trainer::Trainer(const SequenceModel& model, TrainingOptions chosen, std::unique_ptr<Optimizer> own,
                 Caller)
    : model(model),
      options(std::move(chosen)),
      optimizer(optimizer_for(model, options, std::move(own))) {}

double Trainer::step(const Batch& batch, Caller) {
  // 1. Forward and backward: how wrong is the model, and which way should each weight move?
  optimizer->zero_grad();
  const auto [loss, gradient_norm] = compute_gradients(batch);

  // 2. Rein in an unusually large gradient.
  const double limit = options.max_grad_norm;
  if (limit != 0 && gradient_norm > limit) clip_grad_norm(optimizer->parameters, limit);

  // 3. Move the weights.
  optimizer->learning_rate = learning_rate_at(steps_done, options);
  optimizer->step();
  ++steps_done;
  if (steps_done == options.steps) check_weights(optimizer->parameters, steps_done);
  return loss;
}

Tensor Trainer::loss_of(const Batch& batch) const {
  const Tensor logits = model(batch.source, batch.target);
  if (steps_done == 0) check_all_listed(model, logits);
  return cross_entropy(logits, batch.labels, {.label_smoothing = options.label_smoothing});
}

// In effect loss_of(batch).backward(), with each core taking a share of the batch.
BackwardPass Trainer::compute_gradients(const Batch& batch) const {
  check_batch(model, batch);
  if (!model.training) model.train();
  const Random for_dropout = Random(options.seed).fork(steps_done);
  const auto run_pass = [&] {
    return backward_in_shares(
        batch, [this](const Batch& share) { return loss_of(share); }, optimizer->parameters,
        options.shares, for_dropout);
  };
  const BackwardPass pass = run_pass();
  if (!std::isfinite(pass.loss + pass.gradient_norm)) fail_diverged(steps_done + 1, run_pass);
  return pass;
}

std::vector<double> Trainer::run(const Task& task, const Callback& after_step, Caller) {
  std::vector<double> losses;
  while (steps_done < options.steps) {
    losses.push_back(step(task(steps_done)));
    if (after_step) after_step(steps_done, losses.back());
  }
  return losses;
}

}  // namespace gradus
