#include "transformer/training/trainer.hpp"

#include <cmath>

#include "transformer/inspect/divergence.hpp"
#include "transformer/training/shares.hpp"

namespace gradus {
namespace {

// A setting that is given in one place and taken from another would be dropped without a word.
void check_own_optimizer(const Optimizer& optimizer, const TrainingOptions& options) {
  if (!options.schedule && optimizer.learning_rate != options.learning_rate) {
    fail("training",
         fmt::format("the optimizer's learning_rate is {}, but the trainer's is {}",
                     optimizer.learning_rate, options.learning_rate),
         "give both the same, or give the trainer a schedule");
  }
  if (options.weight_decay != 0) {
    fail("training", "weight_decay does not reach an optimizer of your own",
         "give it to the optimizer instead");
  }
}

double learning_rate_at(Index step, const TrainingOptions& options) {
  if (options.schedule) return options.schedule(step);
  if (step >= options.steps) {
    fail("training", fmt::format("the learning rate has fallen to 0 after {} steps", options.steps),
         "to train for longer, raise .steps in the options, or give a schedule");
  }
  return linear_schedule(options.learning_rate, options.warmup_steps, options.steps)(step);
}

}  // namespace

Trainer::Trainer(const SequenceModel& model, TrainingOptions chosen, std::unique_ptr<Optimizer> own,
                 Caller)
    : model(model), options(std::move(chosen)), optimizer(std::move(own)) {
  if (optimizer) check_own_optimizer(*optimizer, options);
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
