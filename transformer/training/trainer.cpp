#include "transformer/training/trainer.hpp"

#include <cmath>

#include "transformer/training/shares.hpp"

namespace gradus {

Trainer::Trainer(const SequenceModel& model, TrainingOptions chosen, std::unique_ptr<Optimizer> own,
                 Caller)
    : model(model), options(std::move(chosen)), optimizer(std::move(own)) {
  if (!options.schedule) {
    options.schedule = linear_schedule(options.learning_rate, options.warmup_steps, options.steps);
  }
  if (!optimizer) {
    const AdamOptions adam{.learning_rate = options.learning_rate,
                           .beta2 = 0.98,
                           .weight_decay = options.weight_decay};
    optimizer = std::make_unique<Adam>(model.parameters(), adam);
  }
}

double Trainer::step(const Batch& batch, Caller) {
  if (!model.training) model.train();
  const auto loss_of = [&](const Batch& part) {
    const Tensor logits = model(part.source, part.target);
    return cross_entropy(logits, part.labels, {.label_smoothing = options.label_smoothing});
  };

  // What loss_of(batch).backward() would do, on every core.
  optimizer->zero_grad();
  const Random noise = Random(options.seed).fork(steps_done);
  const double loss =
      backward_in_shares(batch, loss_of, optimizer->parameters, options.shares, noise);

  const bool clip = options.max_grad_norm != 0;
  const double norm = clip ? clip_grad_norm(optimizer->parameters, options.max_grad_norm) : 0;
  if (!std::isfinite(loss) || !std::isfinite(norm)) {
    fail("training",
         fmt::format("diverged at step {}: the loss is {} and the gradient's norm is {}",
                     steps_done + 1, loss, norm),
         "try a lower learning rate, a longer warm-up or pre-norm");
  }

  optimizer->learning_rate = options.schedule(steps_done);
  optimizer->step();
  ++steps_done;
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
