// Watch a transformer learn to reverse, and then find the edge of what it has learned. Run this
// with `./run lesson 18`.
#include "transformer/transformer.hpp"
#include "tutorials/kit/probes.hpp"

using namespace gradus;
using namespace lesson;

const ToyTask task{.kind = Toy::reverse, .max_length = 8};
const ModelConfig config{.vocabulary = toy_vocabulary, .d_ff = 64, .pre_norm = true};

// Position i of the answer must fetch position length − 1 − i of the source.
Tensor anti_diagonal(Index length) {
  return unsqueeze(arange(length), 1) + arange(length) == length - 1;
}

// The cross-attention's weights while each digit is written, averaged over examples of one length:
// [digits to write, digits of the source].
Tensor looks(const Transformer& model, const std::vector<Example>& examples) {
  const Tensor weights = weights_of("cross_attention", model, examples);
  return slice(weights, 0, 0, -1);  // without the row that writes <end>
}

// The share of all the weight that lies on the anti-diagonal.
double on_target(const Tensor& weights) {
  return (sum(weights * anti_diagonal(weights.size(0))) / sum(weights)).item();
}

std::string picture(const Tensor& weights, const std::string& title) {
  return heat_map(weights, {.title = title, .high = 1});
}

int main() {
  title("Lesson 18: Watching a transformer learn to reverse");

  section("What we hope to see");
  say(R"(
    A falling loss says that a model is learning, but not what. With reversal we can look, since we
    know what a good method is. To write position i of the answer, counting from 0, fetch position
    length − 1 − i of the source. As attention weights, that is a line from the top right to the
    bottom left: the anti-diagonal.)");
  const Tensor digits = tensor({3, 1, 4, 5});
  const Tensor fetched = matmul(anti_diagonal(4), digits);
  show({{"weights", anti_diagonal(4)}, {"values", digits}, {"mixed values", fetched}});
  claim(near(fetched, tensor({5, 4, 1, 3})), "These weights reverse the digits.");
  say(R"(
    This is harder than in lesson 12, where every row had eight digits. Now there are from one to
    eight, so where to look depends on the length, and nobody tells the model the length.)");

  section("The anti-diagonal forms");
  const Transformer model(config);
  const std::vector<Example> probes = reversals_of(6);
  std::vector<std::string> snapshots;
  Curve weight{"weight on the anti-diagonal"};
  Curve accuracy{"share reversed without a mistake"};
  const auto watch = [&](Index step, double /*loss*/) {
    if (step % 20 != 0) return;
    const Tensor weights = looks(model, probes);
    weight.y.push_back(on_target(weights));
    accuracy.y.push_back(exact_match(model, probes));
    weight.x.push_back(step);
    accuracy.x.push_back(step);
    for (const Index chosen : {0, 60, 100, 160, 300, 800}) {
      if (step == chosen) snapshots.push_back(picture(weights, fmt::format("step {}", step)));
    }
  };
  watch(0, 0);
  Trainer(model, {.steps = 800, .learning_rate = 0.01}).run(task.training(32, seed()), watch);
  say(R"(
    We train a pre-norm transformer from random weights, and stop now and then to record the
    cross-attention on 100 held-out sequences of six digits. Here is its average. A row is a
    position of the answer, and a column is a position of the source.)");
  draw_beside(snapshots);
  claim(below(weight.y.front(), 0.3) && above(weight.y.back(), 0.4),
        "The anti-diagonal starts with {:.2f} of the weight, about 1/6, and ends with {:.2f}.",
        weight.y.front(), weight.y.back());

  section("Looking right, and being right");
  draw(plot({weight, accuracy}, {.x_label = "step", .height = 11}));
  claim(below(accuracy.y.front(), 0.05) && above(accuracy.y.back(), 0.95),
        "The answers come right as the line forms, and {:.0f}% are perfect in the end.",
        100 * accuracy.y.back());
  say(R"(
    The loss says nothing about attention. It only asks for the right digits, and training found
    the anti-diagonal because that is a good way to get them. Nor need the line be perfectly sharp:
    it is enough that the right digit stands out in the mix.)");

  section("Has it learned to reverse?");
  say("A person who can reverse eight digits can reverse nine. We test each length separately:");
  const std::vector<int> lengths = {3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
  const std::map<int, double> by_length = draw_by_length(model, lengths);
  claim(
      above(by_length.at(8), 90) && below(by_length.at(9), 60) && below(by_length.at(11), 5),
      "It gets {:.0f}% at eight digits, the most that it trained on, {:.0f}% at nine, and {:.0f}% "
      "at eleven.",
      by_length.at(8), by_length.at(9), by_length.at(11));

  section("What goes wrong");
  for (const char* text : {"3 1 4 1 5 9 2 6", "3 1 4 1 5 9 2 6 5 3 5 8"}) {
    const Tokens answer = greedy_decode(model, {parse_digits(text)}, {.max_tokens = 16})[0];
    table_row("{:<24} →  {}", text, format_digits(answer));
  }
  const Tensor familiar = looks(model, reversals_of(8));
  const Tensor strange = looks(model, reversals_of(12));
  draw_beside(
      {picture(familiar, "cross-attention, eight digits"), picture(strange, "twelve digits")});
  claim(below(on_target(strange), on_target(familiar) / 2),
        "At twelve digits the anti-diagonal has only {:.2f} of the weight.", on_target(strange));
  say(R"(
    The positional encoding exists for any length, but training never showed the later positions,
    so nothing shaped what the weights do with them. The model has a method for lengths up to eight.
    That fits its data as well as the general rule does, and nothing made it prefer the rule.)");

  section("Show it more");
  say("The dependable cure is to train on the lengths that you need. A new model, on up to "
      "twelve:");
  const Transformer wider(config);
  const ToyTask longer{.kind = Toy::reverse, .max_length = 12};
  Trainer(wider, {.steps = 1200, .learning_rate = 0.01}).run(longer.training(32, seed()));
  const std::map<int, double> again = draw_by_length(wider, lengths);
  claim(above(again.at(12), 80) && below(again.at(14), 20),
        "The cliff has moved, but it is still there: {:.0f}% at twelve and {:.0f}% at fourteen.",
        again.at(12), again.at(14));
  say("Held-out data vouches for a model only on inputs of the kind that were held out.");

  return finish({
      .read = "transformer/training/toy_tasks.cpp, for how sequences are held out of data that is "
              "made up afresh at every step.",
      .breakpoint = "on_target",
      .look_at = "`heatmap weights` at each stop: one frame for every 20 steps of training.",
      .try_this = "Write .min_length = 6 before the .max_length of `task`. Are sequences that are "
                  "too short any easier than those that are too long?",
  });
}
