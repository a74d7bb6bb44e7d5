// The encoder: attention, and the four things around it that let us batch it and stack it. Run this
// with `./run lesson 14`.
#include "transformer/transformer.hpp"
#include "tutorials/kit/digits.hpp"

using namespace gradus;
using namespace lesson;

Tensor normalize(const Tensor& x) {
  return (x - mean(x, -1, true)) / sqrt(variance(x, -1, true) + 1e-5);  // never divide by 0
}

// The size of the gradient that gets back through eight untrained feed-forward networks.
double gradient_through_eight(bool residual) {
  const Tensor input = randn({1, 8, 32}).requires_grad();
  Tensor x = input;
  for (int i = 0; i < 8; ++i) {
    const FeedForward feed_forward({.d_model = 32});
    x = residual ? x + feed_forward(x) : feed_forward(x);
  }
  sum(x).backward();  // sends back a gradient of 1 for each element
  return mean(abs(input.grad())).item();
}

struct Model : Module {
  explicit Model(const ModelConfig& config)
      : embed(config), encoder(config), output(config.d_model, 10) {}

  Tensor operator()(const Tensor& digits) const {
    return output(encoder(embed(digits), Mask::all()));
  }
  Members members() const override {
    return {{"embed", embed}, {"encoder", encoder}, {"output", output}};
  }

  InputEmbedding embed;
  Encoder encoder;
  Linear output;
};

Outcome train_stack(Index layers, bool pre_norm) {
  const Model model(
      {.vocabulary = 10, .heads = 2, .d_ff = 64, .encoder_layers = layers, .pre_norm = pre_norm});
  return train(model, reversed, 200, 0.01);
}

int main() {
  title("Lesson 14: The encoder: masks, feed-forward, residuals and layer norm");
  say(R"(
    The encoder is the half of a transformer that reads. It is a stack of layers, each built round
    multi-head self-attention. Four problems stand in the way, and each has a short cure.)");

  section("Sentences differ in length: padding and its mask");
  const Tensor batch = pad({{4, 5, 6}, {4, 8}});
  const Tensor value = unsqueeze(unsqueeze(to(batch, float32), 1), 3);  // [batch, 1 head, 3, 1]
  const Tensor same = 0 * value;  // as queries and keys, these make all scores equal
  const Tensor leaky = attention(same, same, value);
  say(R"(
    A batch is one tensor, so its shorter sentences are filled up with a token that means nothing,
    the padding. Its id is 0. Let all scores be equal and each value be the token's id, so that
    attention takes a plain average. The second sentence here should get (4 + 8) / 2 = 6.)");
  show({{"a padded batch", batch}});
  claim(near(leaky.at({1, 0, 0, 0}), 4), "It gets {:.0f}. The padding took a third of the weight.",
        leaky.at({1, 0, 0, 0}));
  const Tensor weights = softmax(tensor({0, 0, -INFINITY}));
  say(R"(
    A mask says which keys a query may attend to. The other scores are set to −inf before the
    softmax. Since exp(−inf) = 0, the scores [0, 0, −inf] give the weights {:.1f}.)",
      weights);
  const Tensor masked = attention(same, same, value, Mask::padding(batch));
  claim(near(masked.at({1, 0, 0, 0}), matmul(weights, tensor({4, 8, 0})).item()),
        "With Mask::padding() it gets {:.0f}, as it would if it were alone.",
        masked.at({1, 0, 0, 0}));

  section("Attention only averages: the feed-forward network");
  say(R"(
    Suppose that two heads have fetched the numbers a and b, and we want |a − b|. No weighted sum
    gives that. It needs a bend, as in lesson 8. So after attention, each token goes by itself
    through two linear layers with a relu between them. This is the feed-forward network, and d_ff
    is its number of hidden units. Its result is as wide as its input. Here we set it by hand, so
    that the first element is relu(a − b) + relu(b − a):)");
  const FeedForward by_hand({.d_model = 2, .d_ff = 2});
  by_hand.expand.weight.assign(tensor({{1, -1}, {-1, 1}}));
  by_hand.contract.weight.assign(tensor({{1, 0}, {1, 0}}));
  const Tensor pairs = tensor({{3, 1}, {2, 5}});
  const Tensor hidden = relu(matmul(pairs, by_hand.expand.weight));
  const Tensor distances = matmul(hidden, by_hand.contract.weight);
  show({{"two tokens", pairs},
        {"first weight", by_hand.expand.weight},
        {"after relu", hidden},
        {"second weight", by_hand.contract.weight},
        {"result", distances}});
  claim(near(by_hand(pairs), distances), "The library's FeedForward gives the same.");

  section("Gradients fade in a stack: the residual connection");
  say(R"(
    Attention and feed-forward are called sublayers. By the chain rule, a gradient is multiplied by
    the derivative of every sublayer that it passes. If each is 0.1, eight of them leave {:.8f}.
    So let a sublayer add to its input instead of replacing it:

        x = x + sublayer(x)

    This is a residual connection. Each derivative is now 1 + 0.1, and eight of them make {:.2f}.)",
      std::pow(0.1, 8), std::pow(1.1, 8));
  const double faded = gradient_through_eight(false);
  const double kept = gradient_through_eight(true);
  claim(below(faded, 0.001) && above(kept, 0.5),
        "Through eight real feed-forward networks, a gradient of 1 comes back as {:.6f}. With "
        "residual connections it comes back as {:.2f}.",
        faded, kept);

  section("Sums grow: layer norm");
  const Tensor x = tensor({2, 0, 0, 0});
  say(R"(
    All that adding lets the vectors grow, and lesson 11 showed what large vectors do to softmax.
    Layer norm resets each token's vector: subtract the mean of its elements, and divide by their
    standard deviation. For {} the mean is {:.1f} and the variance is {:.2f}, which gives {:.3f}.)",
      x, mean(x), variance(x), normalize(x));
  const LayerNorm norm(4);
  claim(near(norm(x), normalize(x)) && near(norm(100 * x + 7), normalize(x)),
        "The library's LayerNorm gives the same, and the same again for {}.", 100 * x + 7);
  say("It then multiplies by a learned gain and adds a learned bias, which start at 1 and 0.");

  section("An encoder layer");
  say(R"(
    Put together, with a layer norm after each sum, one layer of the paper's encoder is:

        x = norm(x + self_attention(x, mask))       tokens gather from one another
        x = norm(x + feed_forward(x))               each works on what it has gathered)");
  const EncoderLayer layer({.d_model = 8, .heads = 2});
  const Mask mask = Mask::padding(batch);
  const Tensor input = randn({2, 3, 8});
  const Tensor informed = normalize(input + layer.self_attention(input, mask));
  const Tensor result = normalize(informed + layer.feed_forward(informed));
  claim(near(layer(input, mask), result),
        "These two lines give what the library's EncoderLayer gives. The shape, {}, comes out as "
        "it went in, so layers can be stacked.",
        result.shape());

  section("Where to put the norm");
  say(R"(
    That order is called post-norm. Its norms stand on the path that the residual connections
    opened. Most later models leave that path clear, and normalise only what a sublayer reads:

        x = x + sublayer(norm(x))                   pre-norm, with one last norm after the stack

    We train both to reverse digits, with Adam at a rate of 0.01.)");
  const Outcome shallow_post = train_stack(1, false);
  const Outcome shallow_pre = train_stack(1, true);
  const Outcome deep_post = train_stack(8, false);
  const Outcome deep_pre = train_stack(8, true);
  draw(plot({{"post-norm", deep_post.losses}, {"pre-norm", deep_pre.losses}},
            {.title = "loss, with eight layers", .x_label = "step", .height = 9}));
  claim(above(shallow_post.accuracy, 85) && above(shallow_pre.accuracy, 85),
        "With one layer, either will do: {:.0f}% for post-norm and {:.0f}% for pre-norm.",
        shallow_post.accuracy, shallow_pre.accuracy);
  claim(below(deep_post.accuracy, 40) && above(deep_pre.accuracy, 80),
        "With eight, post-norm gets {:.0f}%, where chance is 10%. Pre-norm gets {:.0f}%.",
        deep_post.accuracy, deep_pre.accuracy);
  say("Post-norm can learn, but it needs gentler steps. Lesson 17 shows how the paper took them.");

  return finish({
      .read = "transformer/encoder.cpp, then transformer/residual.hpp. Pass over the cache "
              "and the dropout, which are off until lessons 19 and 21 explain them.",
      .breakpoint = "gradus::EncoderLayer::operator()",
      .look_at = "`print mask`, then go `next`, and `print gathered` and `print informed`.",
      .try_this = "In train_stack(), lower the rate to 0.002. Do eight post-norm layers learn now?",
  });
}
