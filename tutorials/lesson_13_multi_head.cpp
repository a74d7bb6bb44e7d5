// One attention fetches one thing. To fetch two, run two side by side. Run this with
// `./run lesson 13`.
#include "autograd/inspect/recorder.hpp"
#include "transformer/transformer.hpp"
#include "tutorials/kit/digits.hpp"

using namespace gradus;
using namespace lesson;

// Two answers for each position: the digit to its left, then the digit to its right.
Digits neighbours(const Digits& row) {
  Digits answers;
  for (int i = 0; i < row_length; ++i) {
    answers.push_back(row[(i + row_length - 1) % row_length]);
    answers.push_back(row[(i + 1) % row_length]);
  }
  return answers;
}

// The library's layers take their sizes from a ModelConfig: see transformer/config.hpp.
struct Model : Module {
  explicit Model(const ModelConfig& config)
      : embed(config), attend(config), output(config.d_model, 20) {}

  Tensor operator()(const Tensor& digits) const {
    const Tensor mixed = attend(embed(digits), Mask::all());  // any token may look at any other
    return reshape(output(mixed), {digits.size(0), -1, 10});  // 20 logits are two answers of 10
  }
  Members members() const override {
    return {{"embed", embed}, {"attend", attend}, {"output", output}};
  }

  InputEmbedding embed;
  MultiHeadAttention attend;
  Linear output;
};

// Where each position looks, averaged over many rows: [heads, queries, keys].
Tensor average_weights(const Model& model) {
  const Recorder recorder;
  model(randint(10, {200, row_length}));
  return mean(recorder["weights"], 0);
}

// The mean weight that each head gives to the position `offset` places to the right: [heads].
Tensor weight_at(const Tensor& weights, Index offset) {
  const Tensor wanted = zeros({row_length, row_length});
  for (Index i = 0; i < row_length; ++i) wanted.set({i, (i + row_length + offset) % row_length}, 1);
  return sum(weights * wanted, {1, 2}) / row_length;
}

// Two heads through one call of attention(). Prints the shape at each step.
Tensor in_one_go(const Tensor& queries, const Tensor& keys, const Tensor& values) {
  const Tensor by_head = split_heads(queries, 2);
  const Tensor mixed = attention(by_head, split_heads(keys, 2), split_heads(values, 2));
  const Tensor merged = merge_heads(mixed);
  const auto step = [](const char* name, const Tensor& result, const char* axes) {
    table_row("{:<20}{:<16}{}", name, to_string(result.shape()), axes);
  };
  step("queries", queries, "batch, length, heads × d_k");
  step("after split_heads", by_head, "batch, heads, length, d_k");
  step("after attention", mixed, "batch, heads, length, elements in a value");
  step("after merge_heads", merged, "batch, length, heads × elements in a value");
  return merged;
}

int main() {
  title("Lesson 13: Several heads, to look at several things at once");

  section("One mix cannot hold two answers");
  say(R"(
    A word often needs several others: a verb wants both its subject and its object. Here is the
    smallest such task. Each digit must name its left neighbour and its right neighbour, with the
    ends of the row joined in a ring. In the row 3 5 7, the 5 must answer (3, 7).

    A query gets one row of weights, so it could give half to each neighbour. Let each value be the
    digit itself:)");
  const Tensor halves = tensor({0.5, 0, 0.5});
  const Tensor rising = matmul(halves, tensor({3, 5, 7}));
  const Tensor falling = matmul(halves, tensor({7, 5, 3}));
  claim(near(rising, falling),
        "In 3 5 7 the middle digit gets {}, and in 7 5 3 it gets {}. The mix has lost which was "
        "which.",
        rising, falling);
  say("One attention, with its own queries, keys and values, is called a head. We train one:");
  const Model one({.vocabulary = 10, .d_model = 32, .heads = 1});
  const Outcome alone = train(one, neighbours, 400, 0.01);
  draw(heat_map(average_weights(one),
                {.title = "weights: a row for each query's position", .high = 1}));
  claim(near(alone.accuracy, 55, 10),
        "It spreads its weight around its own position, and gets {:.0f}% of the answers right. "
        "That is the score for knowing the two digits and tossing a coin for their order: 50%, and "
        "5% more because they are sometimes equal.",
        alone.accuracy);

  section("Two heads, set by hand");
  say(R"(
    So run two heads on the row 3 5 7, and keep their results apart. Each key is its own position,
    one-hot. In the first head each query points at the position to its left, and in the second at
    the one to its right. The factor 30 makes softmax give that position all the weight.)");
  const Tensor key = eye(3);
  const Tensor value = tensor({{3}, {5}, {7}});
  const Tensor look_left = 30 * tensor({{0, 0, 1}, {1, 0, 0}, {0, 1, 0}});
  const Tensor look_right = 30 * tensor({{0, 1, 0}, {0, 0, 1}, {1, 0, 0}});
  const Tensor left = attention(look_left, key, value);
  const Tensor right = attention(look_right, key, value);
  const Tensor both = concatenate({left, right}, 1);
  show({{"queries, head 0", look_left},
        {"queries, head 1", look_right},
        {"keys", key},
        {"values", value},
        {"both results", both}});
  claim(near(both, tensor({{7, 5}, {3, 7}, {5, 3}})),
        "With the two results side by side, each digit has both of its neighbours, in order.");

  section("All heads in one go");
  say(R"(
    The library has no loop over heads. One projection makes the queries of all the heads, side by
    side in one wide vector, and likewise the keys and the values. split_heads() cuts that vector
    up and makes the head a batch axis, as in lesson 5. Then one call of attention() serves every
    head, and merge_heads() puts the results side by side again.)");
  const Tensor queries = unsqueeze(concatenate({look_left, look_right}, 1), 0);
  const Tensor keys = unsqueeze(concatenate({key, key}, 1), 0);
  const Tensor values = unsqueeze(concatenate({value, value}, 1), 0);
  const Tensor merged = in_one_go(queries, keys, values);
  claim(near(squeeze(merged, 0), both), "The result is the same as ours.");
  say(R"(
    The module MultiHeadAttention does this with d_k = d_model / heads, so the heads share out the
    width. It ends with one more linear layer, the output projection, to blend what they found.)");

  section("Two heads, learned");
  say("Back to the first model, trained from random weights, but now with two heads.");
  const Model two({.vocabulary = 10, .d_model = 32, .heads = 2});
  const Outcome together = train(two, neighbours, 400, 0.01);
  claim(two.parameter_count() == one.parameter_count() && above(together.accuracy, 95),
        "With the same {} parameters and the same training, two heads get {:.0f}% right.",
        two.parameter_count(), together.accuracy);
  const Tensor weights = average_weights(two);
  std::vector<std::string> pictures;
  for (Index head = 0; head < weights.size(0); ++head) {
    const std::string name = fmt::format("head {}", head);
    pictures.push_back(heat_map(select(weights, 0, head), {.title = name, .high = 1}));
  }
  draw_beside(pictures);
  const Tensor to_left = weight_at(weights, -1);
  const Tensor to_right = weight_at(weights, 1);
  claim(above(max(to_left).item(), 0.5) && above(max(to_right).item(), 0.5),
        "Head {} gives {:.2f} of its weight to the left neighbour, and head {} gives {:.2f} to the "
        "right.",
        argmax(to_left), max(to_left), argmax(to_right), max(to_right));
  say(R"(
    Nobody gave out the jobs. The heads started from different random weights, and training
    widened the difference.)");

  return finish({
      .read = "transformer/multi_head_attention.cpp: the first operator(), then attend(). Pass "
              "over the cache, which lesson 19 explains.",
      .breakpoint = "in_one_go",
      .look_at =
          "`next` three times. Then `print queries` and `print by_head` show the same numbers, "
          "cut in two, and `print mixed` and `print merged` show the results being joined.",
      .try_this = "Give `one` a d_model of 128. Does width make up for the missing head? Put it "
                  "back, and give `two` four heads. What do the spare ones do?",
  });
}
