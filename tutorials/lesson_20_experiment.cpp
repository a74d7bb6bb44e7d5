// A template for an experiment: a task, a variant of the model, five seeds and one plot.
#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;
constexpr Index steps = 300;

Example my_task(Random& random) {  // sort eight digits
  Tokens digits(8);
  for (int& digit : digits) digit = first_symbol + random.integer(10);
  Example example{.source = digits, .target = digits};
  std::ranges::sort(example.target);
  return example;
}

Tensor my_attention(const Tensor& query, const Tensor& key, const Tensor& value, const Mask& mask) {
  return attention(0 * query, key, value, mask);  // all scores are equal: a plain average
}

Curve five_runs(const char* name, const ModelConfig& config) {
  std::vector<Tensor> losses;
  for (std::uint64_t run = 5 * seed(); run < 5 * seed() + 5; ++run) {
    manual_seed(run);
    const Transformer model(config);
    Trainer trainer(model, {.steps = steps, .learning_rate = 0.01});
    losses.push_back(tensor(trainer.run(generated_task(my_task, 32, run)), {steps}));
  }
  table_row("{:<8}last loss of each run: {:.3f}", name, select(stack(losses), 1, -1));
  return {name, mean(stack(losses), 0).values()};
}

int main() {
  title("Lesson 20: An experiment of your own");
  say(R"(
    To sort eight digits, does a transformer need the usual attention, or will mine do, which is
    a plain average? One run may be luck, so we make five, each from another seed.)");
  const Curve mine = five_runs("mine", {.vocabulary = toy_vocabulary, .attention = my_attention});
  const Curve usual = five_runs("usual", {.vocabulary = toy_vocabulary});
  draw(plot({mine, usual}, {.title = "mean loss of five runs", .x_label = "step", .log_y = true}));
  claim(below(usual.y.back(), 0.1) && below(mine.y.back(), 0.1),
        "Both learn it. To sort, it is enough to count each digit, and an average can do that.");
  return finish({.read = "transformer/config.hpp. Your own positions go in just as attention does.",
                 .breakpoint = "my_attention",
                 .look_at = "`print query` and `print mask` show what your function is given.",
                 .try_this = "Copy this file to tutorials/mine.cpp, and `./run lesson mine`. Will "
                             "an average do for reversal? For adding two numbers?"});
}
