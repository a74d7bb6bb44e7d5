// Attention cannot see order, so we write each token's position into its vector. Run this with
// `./run lesson 12`.
#include "transformer/transformer.hpp"
#include "tutorials/kit/digits.hpp"

using namespace gradus;
using namespace lesson;

// The model of lesson 11. `positions` is [row_length, d_model], and is added to the embeddings.
struct Model : Module {
  static constexpr Index d_model = 32;
  explicit Model(Tensor positions) : positions(std::move(positions)) {}

  Tensor operator()(const Tensor& digits) const {
    const Tensor x = embed(digits) + positions;
    return output(attention(query(x), key(x), value(x)));
  }
  Members members() const override {
    return {{"embed", embed}, {"query", query}, {"key", key}, {"value", value}, {"output", output}};
  }

  Tensor positions;
  Embedding embed{10, d_model};
  Linear query{d_model, 8}, key{d_model, 8}, value{d_model, d_model};
  Linear output{d_model, 10};
};

Tensor self_attention(const Tensor& x) { return attention(x, x, x); }

// Two clocks: the angle of the first grows by 1 at each position, and that of the second by 0.01.
Tensor two_clocks(Index length) {
  const Tensor fast = arange(length);
  const Tensor slow = arange(length) / 100;
  return stack({sin(fast), cos(fast), sin(slow), cos(slow)}, 1);
}

// The square root of the mean square: how far a typical element is from 0.
double typical_size(const Tensor& x) { return sqrt(mean(x * x)).item(); }

double cosine_similarity(const Tensor& a, const Tensor& b) {
  return (sum(a * b) / sqrt(sum(a * a) * sum(b * b))).item();
}

int main() {
  title("Lesson 12: Telling attention what order the tokens are in");

  section("Dog bites man");
  say(R"(
    Give three words embeddings by hand, and let each serve as its own query, key and value. We run
    self-attention on a sentence, and then on the same words shuffled:

        dog = [2, 0, 0, 1]      bites = [0, 2, 0, 1]      man = [0, 0, 2, 0])");
  const Tensor table = tensor({{2, 0, 0, 1}, {0, 2, 0, 1}, {0, 0, 2, 0}});
  const Tensor dog_bites_man = embedding(table, token_ids({0, 1, 2}));
  const Tensor man_bites_dog = embedding(table, token_ids({2, 1, 0}));
  const Tensor dull = self_attention(dog_bites_man);
  const Tensor news = self_attention(man_bites_dog);
  show({{"results for: dog bites man", dull}, {"results for: man bites dog", news}});
  claim(
      near(select(dull, 0, 0), select(news, 0, 2)) && near(select(dull, 0, 1), select(news, 0, 1)),
      "The rows are the same, only shuffled. The dog cannot tell whether it bit or was bitten.");
  say(R"(
    A score depends on two vectors and not on where they stand, and a weighted sum is the same in
    any order. So no amount of training can teach this model to reverse a row of digits.)");
  const Outcome blind = train(Model(zeros({row_length, Model::d_model})), reversed, 300, 0.01);
  claim(below(blind.accuracy, 40),
        "It gets {:.0f}% of the digits right, which it can do by guessing among those in the row.",
        blind.accuracy);

  section("Tell the position by clocks");
  say(R"(
    The cure is to add to each embedding a vector that depends on the position. The bare number
    will not do: at position 500 it would swamp the word. But a clock counts a long way with hands
    that stay on the dial. A fast hand tells near times apart, and a slow hand tells far ones.

    The tip of a hand is at the sine and cosine of its angle. With d_model = 4 we have room for two
    hands. Counting positions p from 0, and angles in radians:

        [sin(p), cos(p), sin(p / 100), cos(p / 100)])");
  const Tensor clocks = two_clocks(3);
  show({{"positions 0, 1 and 2", clocks}});
  claim(near(sinusoidal_positions(3, 4), clocks),
        "The library's sinusoidal_positions() gives the same.");
  const Tensor biter = select(self_attention(dog_bites_man + clocks), 0, 0);
  const Tensor bitten = select(self_attention(man_bites_dog + clocks), 0, 2);
  claim(above(max(abs(biter - bitten)).item(), 0.5),
        "With these added, the dog that bites is {:.2f} and the dog that is bitten is {:.2f}.",
        biter, bitten);
  const Outcome sighted =
      train(Model(sinusoidal_positions(row_length, Model::d_model)), reversed, 300, 0.01);
  claim(above(sighted.accuracy, 95), "And the same training reverses {:.0f}% of the digits.",
        sighted.accuracy);

  section("More hands");
  say(R"(
    A vector has room for d_model / 2 hands. Hand i, counting from 0, turns by
    1 / 10000^(2i / d_model) at each position, so each is slower than the last. This table of waves,
    or sinusoids, is the positional encoding. It is fixed, not learned.)");
  const Tensor positions = sinusoidal_positions(30, 16);
  draw(heat_map(transpose(positions),
                {.title = "d_model = 16: a column for each position, two rows for each hand"}));

  section("Clocks measure distance");
  say(R"(
    Why sines and cosines? Take the dot product of one hand at the angles a and b:

        sin(a)·sin(b) + cos(a)·cos(b) = cos(a − b)

    It depends only on how far apart they are. What is more, a linear layer can turn every hand
    back by one position's worth. So a rule such as "look at the token before me" can be learned
    once, in the query's projection, and hold at every position.)");
  const Tensor wide = sinusoidal_positions(30, 128);
  const Tensor products = matmul(wide, transpose(wide));  // [position, position]
  const Tensor from_10 = select(products, 0, 10);
  const Tensor from_20 = select(products, 0, 20);
  draw(plot({{"with position 10", from_10.values()}, {"with position 20", from_20.values()}},
            {.title = "dot product of two positions, d_model = 128",
             .x_label = "position",
             .height = 9}));
  claim(near(slice(from_10, 0, 0, 20), slice(from_20, 0, 10, 30), 1e-3),
        "The two curves are one and the same, moved along by 10.");

  section("Why embeddings are multiplied by √d_model");
  const Index d_model = 512;
  const InputEmbedding input({.vocabulary = 2, .d_model = d_model});
  const Tensor ids = token_ids({{0}, {1}});  // two sentences, each of one word
  const Tensor words = input.tokens(ids);
  const Tensor position = sinusoidal_positions(1, d_model);
  const Tensor drowned = words + position;
  const Tensor balanced = words * std::sqrt(d_model) + position;
  say(R"(
    The transformer comes from a paper of 2017, "Attention Is All You Need". There d_model is {},
    and the embedding table does a second job, as the weight of the last linear layer. In that job
    each logit is a sum of d_model terms, so by lesson 11 the elements should start near
    1 / √d_model. But that is far smaller than the positions that we add to them:)",
      d_model);
  draw(bar_chart(
      {"embedding", "position", "embedding·√d_model"},
      {typical_size(words), typical_size(position), typical_size(words * std::sqrt(d_model))},
      {.title = "the size of a typical element"}));
  const double before = cosine_similarity(select(drowned, 0, 0), select(drowned, 0, 1));
  const double after = cosine_similarity(select(balanced, 0, 0), select(balanced, 0, 1));
  claim(above(before, 0.99),
        "Two different words at one position have a cosine similarity of {:.3f}. The position has "
        "drowned the word.",
        before);
  claim(below(after, 0.6), "Multiply the embeddings by √d_model first, and it is {:.3f}.", after);
  claim(near(input(ids), balanced),
        "The library's InputEmbedding is just this: embedding·√d_model + position.");

  return finish({
      .read = "transformer/positions.cpp, then InputEmbedding in transformer/embeddings.cpp.",
      .breakpoint = "gradus::InputEmbedding::operator()",
      .look_at =
          "Go `next` as far as the `return`, and compare `print positions` with `print scaled`.",
      .try_this = "Give `sighted` the positions randn({row_length, Model::d_model}). Any marks "
                  "will do if they tell the positions apart. Which property of clocks is lost?",
  });
}
