#include "../21_bug_no_answer.cpp"

int main() {
  const auto task = [](Index step) {
    Random random = Random(lesson::seed()).fork(step);
    std::vector<Example> examples;
    while (examples.size() < 32) {
      Tokens digits(reversal.max_length);
      for (int& digit : digits) digit = first_symbol + random.integer(10);
      if (!is_held_out(digits)) examples.push_back(reversal.example(digits));
    }
    return batch_of(examples);
  };
  const Transformer model(toy_model_config());
  Trainer trainer(model, {.steps = 400, .learning_rate = 0.01});
  show_training(model, trainer.run(task));
  expect_to_reverse(model);
  return solved("The library's make_batch() is in transformer/training/batch.cpp.");
}
