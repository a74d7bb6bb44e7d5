#include "transformer/training/options.hpp"

namespace gradus {

double learning_rate_at(Index step, const TrainingOptions& options) {
  if (options.schedule) return options.schedule(step);
  if (step >= options.steps) {
    fail("training", fmt::format("the learning rate has fallen to 0 after {} steps", options.steps),
         "to train for longer, raise .steps in the options, or give a schedule");
  }
  return linear_schedule(options.learning_rate, options.warmup_steps, options.steps)(step);
}

std::unique_ptr<Optimizer> optimizer_for(const Module& model, const TrainingOptions& options,
                                         std::unique_ptr<Optimizer> yours) {
  if (!yours) {
    const AdamOptions adam{.learning_rate = options.learning_rate,
                           .beta2 = 0.98,
                           .weight_decay = options.weight_decay};
    return std::make_unique<Adam>(model.parameters(), adam);
  }
  // A setting that is given in one place and taken from another would be dropped without a word.
  if (!options.schedule && yours->learning_rate != options.learning_rate) {
    fail("training",
         fmt::format("the optimizer's learning_rate is {}, but the trainer's is {}",
                     yours->learning_rate, options.learning_rate),
         "give both the same, or give the trainer a schedule");
  }
  if (options.weight_decay != 0) {
    fail("training", "weight_decay does not reach an optimizer of your own",
         "give it to the optimizer instead");
  }
  return yours;
}

}  // namespace gradus
