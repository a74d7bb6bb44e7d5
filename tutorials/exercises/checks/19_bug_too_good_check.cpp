#include "../19_bug_too_good.cpp"

int main() {
  const Reverser model(toy_model_config());
  Trainer trainer(model, {.steps = 400, .learning_rate = 0.01});
  const std::vector<double> losses = trainer.run(reversal.training());
  show_training(model, losses);
  expect_same_in_training_and_use(model);
  expect_to_reverse(model);
  return solved("Judge a model by what it writes when running free, never by its training loss.");
}
