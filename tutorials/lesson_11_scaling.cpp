// Why attention divides its scores by √d_k. Run this with `./run lesson 11`.
#include <algorithm>

#include "transformer/transformer.hpp"
#include "tutorials/kit/digits.hpp"

using namespace gradus;
using namespace lesson;

// What softmax makes of random queries and keys.
struct Survey {
  Tensor weights;     // [queries, keys]
  double spread;      // the standard deviation of the scores
  double top_weight;  // the largest weight of a typical row
  double gradient;    // the largest gradient that reaches a typical row of scores
};

double median(const Tensor& numbers) {
  std::vector<double> sorted = numbers.values();
  std::ranges::sort(sorted);
  return sorted[sorted.size() / 2];
}

Survey survey(Index d_k, double divisor) {
  const Tensor query = randn({400, 1, d_k});  // from the normal distribution of lesson 9
  const Tensor key = randn({400, 8, d_k});
  const Tensor scores = (squeeze(matmul(query, transpose(key)), 1) / divisor).requires_grad();
  const Tensor weights = softmax(scores);
  sum(weights * randn(weights.shape())).backward();  // as if a loss sent back gradients near ±1
  return {weights, sqrt(variance(scores)).item(), median(max(weights, 1)),
          median(max(abs(scores.grad()), 1))};
}

// Prints a table, and returns its last row.
Survey survey_all(bool scaled) {
  table_row("{:>6}{:>22}{:>18}{:>12}", "d_k", "standard deviation", "largest weight", "gradient");
  Survey found;
  for (const Index d_k : {4, 16, 64, 256, 1024}) {
    found = survey(d_k, scaled ? std::sqrt(d_k) : 1);
    table_row("{:>6}{:>22.1f}{:>18.4f}{:>12.5f}", d_k, found.spread, found.top_weight,
              found.gradient);
  }
  return found;
}

// Lesson 10's model, with an answer at every position.
struct Model : Module {
  static constexpr Index d_model = 32;
  Model(Index d_k, bool scaled) : scaled(scaled), query(d_model, d_k), key(d_model, d_k) {}

  Tensor operator()(const Tensor& digits) const {
    const Tensor x = embed(digits) + sinusoidal_positions(row_length, d_model);  // see lesson 12
    if (scaled) return output(attention(query(x), key(x), value(x)));
    const Tensor scores = matmul(query(x), transpose(key(x)));
    return output(matmul(softmax(scores), value(x)));
  }
  Members members() const override {
    return {{"embed", embed}, {"query", query}, {"key", key}, {"value", value}, {"output", output}};
  }

  bool scaled;
  Embedding embed{10, d_model};
  Linear query, key, value{d_model, d_model};
  Linear output{d_model, 10};
};

int main() {
  title("Lesson 11: Why the scores are divided by √d_k");

  section("Longer keys give wilder scores");
  const Tensor keys = tensor({{1, 1}, {1, -1}, {-1, 1}, {-1, -1}});
  const Tensor scores = matmul(keys, tensor({1, 1}));
  say(R"(
    Before training, queries and keys are random. Suppose that each element is 1 or −1, by the toss
    of a coin. With d_k = 2 and the query [1, 1], there are four keys, all equally likely:)");
  show({{"keys", keys}, {"scores", scores}});
  say(R"(
    The mean squared distance of numbers from their mean is their variance, and its square root is
    their standard deviation. Here the mean is 0, so the variance is (4 + 0 + 0 + 4) / 4.)");
  claim(near(variance(scores).item(), 2), "The library's variance() agrees: it is {}.",
        variance(scores));
  say(R"(
    That it equals d_k is no accident. A score is a sum of d_k terms, each 1 or −1. Square the sum,
    and every term times itself gives 1, while the products of different terms are as often 1 as −1
    and cancel on average. So the variance is d_k, and a typical score is about √d_k from zero.)");

  section("Wild scores freeze softmax");
  say(R"(
    Take two keys, of which the first scores higher by some gap. Softmax gives it the weight
    w = 1 / (1 + exp(−gap)). The derivative, dw/dgap = w·(1 − w), is the factor by which any
    gradient is multiplied on its way back to the queries and keys:)");
  const Tensor gaps = tensor({1, 4, 16}, float64).requires_grad();
  const Tensor w = select(softmax(stack({gaps, 0 * gaps}, 1)), 1, 0);
  sum(w).backward();
  table_row("{:>6}{:>14}{:>14}", "gap", "w", "w·(1 − w)");
  for (Index i = 0; i < 3; ++i) {
    table_row("{:>6}{:>14.7f}{:>14.7f}", gaps.at({i}), w.at({i}), w.at({i}) * (1 - w.at({i})));
  }
  claim(near(gaps.grad(), w * (1 - w), 1e-12), "backward() finds the same derivatives.");
  say(R"(
    At a gap of 16 the softmax is saturated: it has made up its mind, and hardly any gradient gets
    through to change it. Now measure. We score random queries against 8 random keys each, with
    elements of standard deviation 1, and send gradients of about 1 back into the weights. The last
    two columns are for the median query: half of the queries have more, and half have less.)");
  const Survey raw = survey_all(false);
  claim(near(raw.spread, 32, 3) && above(raw.top_weight, 0.999) && below(raw.gradient, 0.001),
        "The scores grow as √d_k, one key takes all the weight, and the gradient dies.");

  section("Divide by √d_k");
  say("The cure is to undo the growth. Here is the same experiment, with scores / √d_k:");
  const Survey tamed = survey_all(true);
  claim(near(tamed.spread, 1, 0.1) && below(tamed.top_weight, 0.5) && above(tamed.gradient, 0.1),
        "Now d_k makes no difference. Below are six queries at d_k = 1024.");
  draw_beside({heat_map(slice(raw.weights, 0, 0, 6), {.title = "weights, unscaled", .high = 1}),
               heat_map(slice(tamed.weights, 0, 0, 6), {.title = "weights, scaled", .high = 1})});
  say("On the left, an untrained model is sure of its random choices. On the right it can learn.");

  section("Does it matter in training?");
  say(R"(
    We train lesson 10's model to reverse rows of eight digits, naming one at each position:

        3 1 4 1 5 9 2 6   →   6 2 9 5 1 4 1 3

    For this, each embedding has a mark of its position added, which is the subject of lesson 12.
    The training loop is in tutorials/kit/digits.hpp. Accuracy is the share of digits right.)");
  const Outcome short_raw = train(Model(8, false), reversed, 300, 0.01);
  const Outcome short_scaled = train(Model(8, true), reversed, 300, 0.01);
  const Outcome long_raw = train(Model(256, false), reversed, 300, 0.01);
  const Outcome long_scaled = train(Model(256, true), reversed, 300, 0.01);
  draw(plot({{"unscaled", long_raw.losses}, {"scaled", long_scaled.losses}},
            {.title = "loss, with d_k = 256", .x_label = "step", .height = 9}));
  claim(above(short_raw.accuracy, 95) && above(short_scaled.accuracy, 95),
        "With d_k = 8 there is nothing to gain: {:.0f}% unscaled and {:.0f}% scaled.",
        short_raw.accuracy, short_scaled.accuracy);
  claim(below(long_raw.accuracy, 50) && above(long_scaled.accuracy, 90),
        "With d_k = 256 it decides everything: {:.0f}% unscaled and {:.0f}% scaled.",
        long_raw.accuracy, long_scaled.accuracy);

  return finish({
      .read = "autograd/ops/softmax.cpp. The backward rule is multiplied by the weights, so a key "
              "with no weight gets no gradient.",
      .breakpoint = "gradus::attention",
      .look_at = "Go `next` until the weights exist, then compare `print scores` with `print "
                 "scaled`.",
      .try_this = "In survey_all(), divide by d_k instead of √d_k. What becomes of the largest "
                  "weight? Would a query still be able to single out one key?",
  });
}
