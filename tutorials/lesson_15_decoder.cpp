// The decoder writes an answer one token at a time, yet learns all its tokens at once. That works
// only if it cannot peek. Run this with `./run lesson 15`.
#include "transformer/transformer.hpp"
#include "tutorials/kit/probes.hpp"

using namespace gradus;
using namespace lesson;

// Makes up examples of reversal, and holds some out of training. The digit 0 has the id 3.
const ToyTask task{.kind = Toy::reverse, .max_length = 6};

// Trainer is the library's training loop, which lesson 17 writes out. Returns the final loss.
double train(const Transformer& model) {
  Trainer(model, {.steps = 600, .learning_rate = 0.015}).run(task.training(32, seed()));
  const Batch test = make_batch(task.held_out(200));
  return cross_entropy(model(test.source, test.target), test.labels).item();
}

// Asks for the likeliest next token, again and again, until it is <end>.
Tokens run_free(const Transformer& model, const Tokens& source) {
  const NoGrad no_grad;
  Tokens written = {start_token};
  while (written.size() < 10) {
    const Tensor logits = model(pad({source}), pad({written}));  // [1, written, vocabulary]
    const int next = argmax(logits, -1).ids().back();
    if (next == end_token) break;
    written.push_back(next);
  }
  return {written.begin() + 1, written.end()};
}

// The percentage of held-out examples whose whole answer is right.
double free_running_accuracy(const Transformer& model) {
  double right = 0;
  for (const Example& example : task.held_out(100)) {
    right += run_free(model, example.source) == example.target ? 1 : 0;
  }
  return right;
}

// Attention that ignores the decoder's causal mask, and keeps the padding masks.
Tensor peeking(const Tensor& query, const Tensor& key, const Tensor& value, const Mask& mask) {
  return attention(query, key, value, mask.is_causal() ? Mask::all() : mask);
}

int main() {
  title("Lesson 15: The decoder, and why it must not see the future");

  section("One token at a time");
  say(R"(
    An encoder gives one result for each token that it reads, but a translation need not be as long
    as its original. So the transformer has a second half, the decoder. The input is called the
    source, and the answer so far is the target. From those two, the decoder gives logits for the
    next token. Two new tokens, <start> and <end>, begin and finish the answer. To reverse 3 7 4
    takes four questions:

        <start>        →  4
        <start> 4      →  7
        <start> 4 7    →  3
        <start> 4 7 3  →  <end>

    In training we know the answer, so we give the decoder the right beginnings, whatever it would
    have written itself. This is teacher forcing. And since each beginning extends the one before,
    we give it only the longest, and ask every position for the token that comes next:)");
  const Batch small = make_batch({task.example(parse_digits("3 7 4"))});
  const std::vector<std::string> reads = digit_labels(small.target.ids());
  const std::vector<std::string> labels = digit_labels(small.labels.ids());
  table_row("target   {:<9}{:<4}{:<4}{}", reads[0], reads[1], reads[2], reads[3]);
  table_row("labels   {:<9}{:<4}{:<4}{}", labels[0], labels[1], labels[2], labels[3]);
  claim(near(slice(small.target, 1, 1, 4), slice(small.labels, 1, 0, 3)),
        "That is what make_batch() builds. The labels are the target, shifted by one place.");

  section("Two kinds of attention");
  say(R"(
    The decoder needs to see two things: what it has written, and the source. For the first it has
    self-attention. For the second it has encoder-decoder attention, or cross-attention: the queries
    come from the target, but the keys and values come from the encoder's result, called the memory.

        x = norm(x + self_attention(x))
        x = norm(x + cross_attention(x, memory))
        x = norm(x + feed_forward(x)))");
  const DecoderLayer layer({.d_model = 8});
  const Tensor x = randn({1, 4, 8});
  const Tensor memory = randn({1, 3, 8});
  const MultiHeadAttention& cross = layer.cross_attention;
  const Tensor mixed = attention(cross.query_projection(x), cross.key_projection(memory),
                                 cross.value_projection(memory));
  claim(near(cross(x, memory, Mask::all()), cross.output_projection(mixed)),
        "Cross-attention is the same attention() as ever. Queries from a target of shape {} and "
        "keys from a memory of shape {} give {}: one result for each query.",
        x.shape(), memory.shape(), mixed.shape());
  say(R"(
    Embeddings, an encoder, a stack of these layers, and a linear layer for the logits: that is the
    whole transformer.)");

  section("A perfect loss, and a useless model");
  say("We train one, just as described, to reverse up to six digits.");
  const Transformer cheat({.vocabulary = toy_vocabulary, .d_ff = 64, .attention = peeking});
  const double cheat_loss = train(cheat);
  claim(below(cheat_loss, 0.02), "Its loss on held-out examples is {:.5f}.", cheat_loss);
  say("Now let it run free: no teacher, and each token that it writes is fed back to it.");
  const Example example = task.example(parse_digits("3 1 4 5 9"));
  const double cheat_accuracy = free_running_accuracy(cheat);
  claim(below(cheat_accuracy, 10),
        R"(Asked to reverse "{}", it writes "{}". It gets {}% of its answers right.)",
        format_digits(example.source), format_digits(run_free(cheat, example.source)),
        cheat_accuracy);
  const Batch batch = make_batch({example});
  const std::vector<std::string> source = digit_labels(batch.source.ids());
  const std::vector<std::string> target = digit_labels(batch.target.ids());
  const HeatMapOptions self_map{
      .title = "the decoder's self-attention", .rows = target, .columns = target, .high = 1};
  const Tensor peeks = weights_of("self_attention", cheat, {example});
  draw(heat_map(peeks, self_map));
  const double on_next = sum(slice(slice(peeks, 0, 0, 5), 1, 1, 6) * eye(5)).item() / 5;
  claim(above(on_next, 0.5),
        "Here is why. Under teacher forcing, each position's label stands just to its right, and "
        "self-attention gives it {:.2f} of the weight. Running free, there is nothing there to "
        "copy.",
        on_next);

  section("The causal mask");
  say(R"(
    The cure is a mask, as in lesson 14, that lets a position see only itself and those before it.
    It is called causal. With equal scores and the values 1, 2 and 3, the first position should get
    1, the second (1 + 2) / 2, and the third (1 + 2 + 3) / 3.)");
  const Tensor value = tensor({{1}, {2}, {3}});
  const Tensor scores = hide(zeros({3, 3}), Mask::causal(3));
  const Tensor result = matmul(softmax(scores), value);
  show({{"mask", Mask::causal(3).grid()},
        {"scores", scores},
        {"weights", softmax(scores)},
        {"result", result}});
  claim(near(result, tensor({{1}, {1.5}, {2}})) &&
            near(attention(0 * value, 0 * value, value, Mask::causal(3)), result),
        "attention() with Mask::causal() gives the same.");

  section("The same training, with the mask");
  const Transformer honest({.vocabulary = toy_vocabulary, .d_ff = 64});
  const double honest_loss = train(honest);
  const double honest_accuracy = free_running_accuracy(honest);
  claim(below(honest_loss, 0.05) && above(honest_accuracy, 90),
        R"(The loss is {:.5f}. It reverses "{}" as "{}", and gets {}% of its answers right.)",
        honest_loss, format_digits(example.source), format_digits(run_free(honest, example.source)),
        honest_accuracy);
  const Tensor looks = weights_of("self_attention", honest, {example});
  const Tensor fetches = weights_of("cross_attention", honest, {example});
  draw(heat_map(looks, self_map));
  draw(heat_map(fetches,
                {.title = "cross-attention: each row fetches the digit that it must write next",
                 .rows = target,
                 .columns = source,
                 .high = 1}));
  claim(near(looks * Mask::causal(6).grid(), looks),
        "Self-attention gives the future no weight, so the digits must come from the source.");
  say("The loss could not tell these two models apart. Always test a decoder by letting it run "
      "free.");

  return finish({
      .read = "transformer/decoder.cpp, then transformer/model.cpp, which joins the two halves.",
      .breakpoint = "gradus::DecoderLayer::operator()",
      .look_at = "`print target_mask` and `print source_mask`. Which attention gets which?",
      .try_this = "Teacher forcing never shows the decoder a mistake. In run_free(), make it slip: "
                  "after the push_back, add `if (written.size() == 2) written.back() = "
                  "first_symbol;`, which turns the first digit into 0. Does the honest model get "
                  "the other digits right? Why can it?",
  });
}
