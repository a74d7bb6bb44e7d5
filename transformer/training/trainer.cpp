#include "transformer/training/trainer.hpp"

#include <cmath>

#include "transformer/training/checks.hpp"
#include "transformer/training/shares.hpp"

namespace gradus {

Trainer::Trainer(const SequenceModel& model, TrainingOptions chosen, std::unique_ptr<Optimizer> own,
                 Caller)
    : model(model),
      options(std::move(chosen)),
      optimizer(optimizer_for(model, options, std::move(own))) {}

double Trainer::step(const Batch& batch, Caller) {
  check_batch(model, batch);
  if (!model.training) model.train();
  const auto loss_of = [&](const Batch& part) {
    const Tensor logits = model(part.source, part.target);
    if (steps_done == 0) check_all_listed(model, *optimizer, logits);
    return cross_entropy(logits, part.labels, {.label_smoothing = options.label_smoothing});
  };

  // What loss_of(batch).backward() would do, on every core.
  optimizer->zero_grad();
  const Random noise = Random(options.seed).fork(steps_done);
  const auto backward = [&] {
    return backward_in_shares(batch, loss_of, optimizer->parameters, options.shares, noise);
  };
  const auto [loss, norm] = backward();
  if (!std::isfinite(loss) || !std::isfinite(norm)) fail_diverged(steps_done + 1, backward);

  const double limit = options.max_grad_norm;
  if (limit != 0 && norm > limit) clip_grad_norm(optimizer->parameters, limit);
  optimizer->learning_rate = learning_rate_at(steps_done, options);
  optimizer->step();
  if (++steps_done == options.steps) check_weights(optimizer->parameters, steps_done);
  return loss;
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
