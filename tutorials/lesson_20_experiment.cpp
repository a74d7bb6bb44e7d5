// A template for an experiment: a task, a variant of the model, five seeds and one plot. Copy it to
// tutorials/mine.cpp, change my_task() and my_attention(), and `./run lesson mine`.
#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

constexpr Index steps = 300;

// Sort eight digits. Of 100 million such examples, a test will hardly meet one from training.
Example my_task(Random& random) {
  Tokens digits(8);
  for (int& digit : digits) digit = first_symbol + random.integer(10);
  Example example{.source = digits, .target = digits};
  std::ranges::sort(example.target);
  return example;
}

Tensor my_attention(const Tensor& query, const Tensor& key, const Tensor& value, const Mask& mask) {
  return attention(0 * query, key, value, mask);  // all scores are equal: a plain average
}

struct Runs {
  Curve mean_loss;
  Tensor accuracies;  // of each run: the percentage of the test's answers without a mistake
};

Runs five_runs(const char* name, const ModelConfig& config, const std::vector<Example>& test) {
  std::vector<Tensor> losses;
  std::vector<double> accuracies;
  for (std::uint64_t run = 5 * seed(); run < 5 * seed() + 5; ++run) {
    manual_seed(run);
    const Transformer model(config);
    Trainer trainer(model, {.steps = steps, .learning_rate = 0.01});
    losses.push_back(tensor(trainer.run(generated_task(my_task, 32, run)), {steps}));
    accuracies.push_back(100 * exact_match(model, test));
  }
  return {{name, mean(stack(losses), 0).values()}, tensor(accuracies, {5})};
}

int main() {
  title("Lesson 20: An experiment of your own");

  section("A fair question");
  say(R"(
    You now know enough to doubt the design. Does a transformer need queries and keys to sort eight
    digits, or will a plain average do? Three habits make the answer worth having.

    Change one thing. Both models get the same first weights, batches and rate, and differ only in
    their attention. Judge by what you want: lesson 15 showed that a loss can lie, so each model
    runs free on fresh examples. And repeat: one run may be luck, so we make five, from five seeds.)");
  Random random(seed() + 1000);
  std::vector<Example> test(200);
  for (Example& example : test) example = my_task(random);

  section("The answer");
  const ModelConfig config{.vocabulary = toy_vocabulary};
  ModelConfig variant = config;
  variant.attention = my_attention;
  const Runs mine = five_runs("mine", variant, test);
  const Runs usual = five_runs("usual", config, test);
  draw(plot({usual.mean_loss, mine.mean_loss},
            {.title = "mean loss of five runs", .x_label = "step", .log_y = true}));
  table_row("% right in each run, usual   {:.1f}", usual.accuracies);
  table_row("% right in each run, mine    {:.1f}", mine.accuracies);
  claim(above(mean(usual.accuracies).item(), 90) && above(mean(mine.accuracies).item(), 90),
        "Both learn it. To sort, it is enough to count each digit, and an average can do that.");
  say(R"(
    Any difference among the runs of one model is luck. Believe in a gap between two models only if
    it is larger than that, and even then only for this task, size and rate.)");

  return finish({
      .read = "transformer/config.hpp. Your own positions go in just as attention does.",
      .breakpoint = "my_attention",
      .look_at = "`print query` and `print mask` show what your function is given.",
      .try_this = "Copy this file to tutorials/mine.cpp, and `./run lesson mine`. In my_task(), "
                  "change sort to reverse. Will an average still do? Then ask a question of your "
                  "own.",
  });
}
