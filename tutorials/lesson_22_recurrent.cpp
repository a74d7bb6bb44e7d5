// What the transformer replaced: networks that read one token at a time. We build one, find its
// bottleneck, and race it against the transformer. Run this with `./run lesson 22`.
#include "transformer/family/seq2seq.hpp"
#include "transformer/transformer.hpp"
#include "tutorials/kit/probes.hpp"

using namespace gradus;
using namespace lesson;

constexpr RecurrentCell cell = RecurrentCell::gru;  // for the encoder-decoders
const ModelConfig config = toy_model_config();

// One step of a GRU, with the weights of the library's layer: [batch, width] to the same.
Tensor gru_by_hand(const RecurrentPass& weights, const Tensor& x, const Tensor& state) {
  const Index width = state.size(1);
  const std::vector<Tensor> from_input = split(weights.input_projection(x), width, 1);
  const std::vector<Tensor> from_state = split(weights.state_projection(state), width, 1);
  const Tensor reset = sigmoid(from_input[0] + from_state[0]);
  const Tensor update = sigmoid(from_input[1] + from_state[1]);
  const Tensor candidate = tanh(from_input[2] + reset * from_state[2]);
  return update * state + (1 - update) * candidate;
}

// Reads x [batch, length, width] one token after another, and returns the last state.
Tensor read_in_order(const Tensor& x, const std::function<Tensor(Tensor, Tensor)>& step) {
  Tensor state = zeros({x.size(0), x.size(2)});
  for (const Tensor& token : split(x, 1, 1)) state = step(squeeze(token, 1), state);
  return state;
}

// How much the last state depends on each token of x, from the newest back to the oldest.
std::vector<double> influence(const Tensor& last_state, const Tensor& x) {
  const std::vector<double> sizes = mean(abs(gradients(sum(last_state), {x})[0]), {0, 2}).values();
  return {sizes.rbegin(), sizes.rend()};
}

void train(const SequenceModel& model, const ToyTask& task, Index steps) {
  Trainer(model, {.steps = steps, .learning_rate = 0.015}).run(task.training(32, seed()));
}

struct Race {
  double plain, attending, transformer;  // the percentage of answers without a mistake
};

Race race(const ToyTask& task) {
  const auto score = [&](const SequenceModel& model) {
    train(model, task, 200);
    return 100 * exact_match(model, task.held_out(200));
  };
  const Race result{score(Seq2Seq(config, {cell, false})), score(Seq2Seq(config, {cell, true})),
                    score(Transformer(config))};
  table_row("{:<8} {:>12} {:>10.0f}% {:>14.0f}% {:>12.0f}%",
            task.kind == Toy::copy ? "copy" : "reverse", task.max_length, result.plain,
            result.attending, result.transformer);
  return result;
}

int main() {
  title("Lesson 22: Before the transformer: one token at a time");

  section("A state, and how it forgets");
  say(R"(
    You read a sentence word by word, and keep a running idea of it. A recurrent network does the
    same. Its idea is one vector, the state, and each token's vector x changes it:

        state = tanh(x·W + state·U + b)

    tanh squeezes a number to between −1 and 1. The same weights W and U and bias b serve at every
    step, so any length will do, and order needs no positional encoding. But does the last state
    still depend on the first token? The gradient tells us. On its way back it is multiplied by U
    and by the slope of tanh once for each step.)");
  const Tensor x = randn({8, 21, 32}).requires_grad();
  const Linear from_input(32, 32);
  const Linear from_state(32, 32);
  const auto simple_step = [&](const Tensor& token, const Tensor& state) {
    return tanh(from_input(token) + from_state(state));
  };
  const std::vector<double> simple = influence(read_in_order(x, simple_step), x);
  claim(
      below(simple[20], simple[0] / 1e4),
      "Untrained, the gradient is {:.1g} at the newest token and {:.0e} at the one 20 steps back.",
      simple[0], simple[20]);
  say("This is the vanishing gradient. A network can hardly learn to use what has no effect.");

  section("Gates");
  say(R"(
    The cure is to keep the state unless there is a reason to change it. sigmoid squeezes a number
    to between 0 and 1, which makes it a gate: multiplying by it lets through some, all or nothing.
    The gated recurrent unit, or GRU, has two. Each W and U here is a weight of its own, biases are
    left out, and × multiplies element by element:

        reset     = sigmoid(x·W + state·U)
        update    = sigmoid(x·W + state·U)
        candidate = tanh(x·W + reset × state·U)
        state     = update × state + (1 − update) × candidate

    reset says how much of the old state goes into the candidate for the new one. Where update is
    near 1, the state passes untouched, and so does its gradient, as along a residual connection.
    The long short-term memory, or LSTM, is older, with three gates and a state of two vectors.)");
  const GRU gru(32, 32);
  const Tensor by_hand = read_in_order(x, [&](const Tensor& token, const Tensor& state) {
    return gru_by_hand(gru.layers[0].passes[0], token, state);
  });
  claim(near(by_hand, select(gru(x).outputs, 1, -1)), "The library's GRU equals these four lines.");
  const std::vector<double> gated = influence(by_hand, x);
  draw(plot({{"no gates", simple}, {"GRU", gated}},
            {.title = "size of the gradient", .x_label = "steps back", .log_y = true}));
  claim(above(gated[20], 100 * simple[20]), "20 steps back, the GRU's is {:.0f} times as large.",
        gated[20] / simple[20]);
  say("It still fades, but how fast is now up to the gates, and they can learn.");

  section("The bottleneck");
  say(R"(
    Two GRUs make an encoder-decoder. The encoder reads the source, once from each end. Its last
    state becomes the first state of the decoder, which writes the answer. So all that the decoder
    knows of the source, however long, must fit into {} numbers. We train it to reverse from one to
    twelve digits, for 1,000 steps.)",
      config.d_model);
  const ToyTask reversal{.kind = Toy::reverse};
  const Seq2Seq plain(config, {.cell = cell, .attention = false});
  train(plain, reversal, 1000);
  const std::map<int, double> squeezed = draw_by_length(plain, {3, 6, 9, 12});
  claim(above(squeezed.at(3), 70) && below(squeezed.at(12), 20),
        "It gets {:.0f}% at three digits and {:.0f}% at twelve, though it trained on both.",
        squeezed.at(3), squeezed.at(12));

  section("Attention was invented for this");
  say(R"(
    The encoder had a state after every token, and we threw away all but the last. Keep them, and
    let the decoder attend to them: its state gives the query, and theirs the keys and values. This
    is the cross-attention of lesson 15, three years before the transformer. With half the steps:)");
  const Seq2Seq attending(config, {.cell = cell});
  train(attending, reversal, 500);
  const double freed = draw_by_length(attending, {3, 6, 9, 12}).at(12);
  claim(above(freed, 70), "Twelve digits now come out right {:.0f}% of the time.", freed);
  const Example example = reversal.example(parse_digits("3 1 4 1 5 9 2 6"));
  draw(heat_map(slice(weights_of("cross_attention", attending, {example}), 0, 0, -1),
                {.title = "where it looks (across) to write each digit (down)",
                 .rows = digit_labels(example.target),
                 .columns = digit_labels(example.source),
                 .high = 1}));

  section("The race");
  say(R"(
    The transformer kept the attention and dropped the recurrence. Does that learn faster? Each
    model gets 200 steps on the same batches, at the same rate and width. Held-out sequences without
    a mistake:)");
  table_row("{:<8} {:>12} {:>11} {:>15} {:>13}", "task", "most digits", "recurrent",
            "with attention", "transformer");
  std::map<Index, Race> copy;
  std::map<Index, Race> reverse;
  for (const Index length : {5, 10, 20}) copy[length] = race({Toy::copy, 1, length});
  for (const Index length : {5, 10, 20}) reverse[length] = race({Toy::reverse, 1, length});
  claim(below(std::max(copy[20].plain, reverse[20].plain), 25),
        "Without attention, long sequences are hopeless in both tasks.");
  claim(above(reverse[5].attending, 70) && above(reverse[5].transformer, 70),
        "Short reversals are easy for both models that have attention.");
  claim(above(copy[20].transformer, copy[20].attending),
        "The transformer wins at long copies: it has only to match position with position.");
  claim(above(reverse[20].attending, reverse[20].transformer + 10),
        "At long reversals, recurrence with attention beats the transformer: {:.0f}% to {:.0f}%.",
        reverse[20].attending, reverse[20].transformer);
  say(R"(
    A state can follow the rule "one further than last time" in either direction. To reverse, the
    transformer must work out the length and do sums with positions, which takes it more steps, as
    in lesson 18. So neither is simply the quicker learner.

    Why, then, did the transformer take over? A recurrent layer cannot start on a token until it
    has finished the one before, even in training, when the whole answer is known. A transformer
    layer takes all tokens in the same few matrix products. On long sequences that is more
    arithmetic, since it scores every pair. But arithmetic can be shared among the thousands of
    cores of a graphics card, and waiting cannot. That let transformers train on far more text.)");

  return finish({
      .read = "autograd/kernels/recurrent_cells.hpp, for the GRU and the LSTM, and then "
              "transformer/family/seq2seq.cpp.",
      .breakpoint = "gru_by_hand",
      .look_at = "`next` down to the last line, then `heatmap update`: how much of each number of "
                 "the state is kept.",
      .try_this = "Set `cell` to RecurrentCell::lstm. How far does its second vector move the "
                  "bottleneck, and who wins the race now?",
  });
}
