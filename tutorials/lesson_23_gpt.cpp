// A decoder by itself learns to continue text. Run this with `./run lesson 23`.
#include <algorithm>

#include "transformer/family/family.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// A token is one character, and its id is its place here.
const std::string alphabet = " .abcdefghijklmnopqrstuvwxyz";

Tokens encode(const std::string& text) {
  Tokens ids;
  for (const char letter : text) ids.push_back(alphabet.find(letter));
  return ids;
}

std::string decode(const Tokens& ids) {
  std::string text;
  for (const int id : ids) text += alphabet[id];
  return text;
}

// In our made-up text, the last word of a sentence depends on its second.
const std::vector<std::string> animals = {"cat", "dog", "cow", "owl"};
const std::vector<std::string> sounds = {"purrs", "barks", "moos", "hoots"};
const std::vector<std::string> places = {"barn", "gate", "pond"};

std::string beginning(int animal, int place) {
  return "the " + animals[animal] + " by the " + places[place] + " ";
}

std::string random_text(int sentences, Random& random) {
  std::string text;
  for (int i = 0; i < sentences; ++i) {
    const int animal = random.integer(4);
    text += beginning(animal, random.integer(3)) + sounds[animal] + ". ";
  }
  return text;
}

const ModelConfig config = gpt_config(alphabet.size(), 32, 4, 2);  // d_model, heads, layers

Gpt trained_gpt(const Tokens& text, Index context_length) {
  Gpt model(config, context_length);
  Trainer trainer(model, {.steps = 600, .learning_rate = 0.01});
  trainer.run(next_token_task(text, context_length, 16, seed()));
  return model;
}

// The mean probability that the model gives to the first letter of the right sound.
double chance_of_right_sound(const Gpt& model) {
  double total = 0;
  for (int animal = 0; animal < 4; ++animal) {
    for (int place = 0; place < 3; ++place) {
      Cache cache;
      const Tensor logits = model.next_logits({}, pad({encode(beginning(animal, place))}), cache);
      total += softmax(logits).at({0, encode(sounds[animal])[0]});
    }
  }
  return total / 12;
}

int main() {
  title("Lesson 23: GPT, a decoder that continues text");

  section("Text is its own label");
  Random random(seed());
  const Tokens text = encode(random_text(2000, random));
  const Tokens held_out = encode(random_text(200, random));
  say(R"(
    A translator needs pairs of sentences, and somebody has to write those. Plain text is far easier
    to find, and it holds a question at every position: which token comes next? Here is some text:)");
  table_row("{}", decode({text.begin(), text.begin() + 84}));
  say(R"(
    Our tokens are its characters. An example is a window, a stretch cut from anywhere in the text.
    Its labels are the same stretch, one character later:)");
  const Batch window = next_token_task(text, 24, 1, seed())(0);
  table_row("reads   \"{}\"", decode(window.target.ids()));
  table_row("labels  \"{}\"", decode(window.labels.ids()));
  say(R"(
    That is lesson 15's shifted target, with no source. The window's length is called the context:
    the most tokens that the model ever sees at once.)");

  section("Take the encoder away");
  say(R"(
    With no source, a decoder layer has no use for encoder-decoder attention. What is left is
    self-attention and feed-forward: an encoder layer, under a causal mask. This is GPT, the
    generative pre-trained transformer: it generates text, and lesson 24 explains pre-training.

    Its layers are pre-norm, and their bend is gelu, a relu with a rounded corner. Each position gets
    a learned vector in place of the sinusoids. And the weights are tied, as in lesson 16: a token's
    logit is the dot product of its embedding with the last layer's vector.)");
  const Gpt untrained(config, 32);
  const Tensor ids = pad({encode("the cat")});  // [1, 7]
  const Tensor table = untrained.embedding.tokens.weight;
  const Tensor positions = slice(untrained.embedding.positions.weight, 0, 0, 7);
  const Tensor x = embedding(table, ids) + positions;           // [1, 7, d_model]
  const Tensor hidden = untrained.decoder(x, Mask::causal(7));  // [1, 7, d_model]
  const Tensor logits = matmul(hidden, transpose(table));       // [1, 7, vocabulary]
  say(R"(
    In code, that is all of it:

        x      = embedding(table, ids) + positions
        hidden = layers(x, Mask::causal(length))
        logits = matmul(hidden, transpose(table)))");
  claim(near(untrained({}, ids), logits), "The library's Gpt gives the same logits.");
  table_row("Untrained, it writes: \"the cat{}\"",
            decode(sample(untrained, {ids.ids()}, {.seed = seed()}, {.max_tokens = 50})[0]));

  section("A short context learns to spell");
  say(R"(
    We train it with the usual trainer, first with a context of 8 characters. To make it write, we
    give it a beginning, called a prompt, and sample one token after another as in lesson 19.)");
  const auto show_samples = [&](const Gpt& model) {
    const std::vector<Tokens> prompts = {encode("the cat"), encode("the dog"), encode("the owl")};
    const auto answers = sample(model, prompts, {.seed = seed()}, {.max_tokens = 75});
    for (int i = 0; i < 3; ++i) table_row("{}{}", decode(prompts[i]), decode(answers[i]));
  };
  const Gpt short_sighted = trained_gpt(text, 8);
  show_samples(short_sighted);
  const double guessing = chance_of_right_sound(short_sighted);
  claim(near(guessing, 0.25, 0.1),
        "It spells well enough, but an animal makes its own sound only {:.0f}% of the time.",
        100 * guessing);
  say("When the sound is due, the animal has left the window. It can only guess among four.");

  section("A longer context learns who makes which sound");
  const Gpt model = trained_gpt(text, 32);
  say("The same model and training, with a context of 32:");
  show_samples(model);
  const double knowing = chance_of_right_sound(model);
  claim(above(knowing, 0.9), "Now the sound is right {:.0f}% of the time.", 100 * knowing);
  const double short_loss = score_text(short_sighted, next_token_batches(held_out, 8)).loss;
  const double loss = score_text(model, next_token_batches(held_out, 32)).loss;
  claim(below(loss, short_loss), "On held-out text the loss is {:.2f}, down from {:.2f}.", loss,
        short_loss);

  section("Where the loss is");
  say("Here is the loss at each character of one sentence, given the characters before it:");
  const std::string sentence = "the dog by the pond barks.";
  const Tokens tokens = encode(sentence);
  const Tensor log_probabilities = log_softmax(model({}, pad({tokens})));
  std::vector<std::string> labels;
  std::vector<double> losses;
  for (Index i = 3; i < 23; ++i) {
    labels.push_back(sentence.substr(0, i + 1) + "[" + sentence[i + 1] + "]");
    losses.push_back(-log_probabilities.at({0, i, tokens[i + 1]}));
  }
  draw(bar_chart(labels, losses));
  claim(above(losses[0], 0.5) && above(losses[11], 0.5) && below(losses[16], 0.2),
        "The animal and the place are free choices, so they cost. The sound is nearly free.");
  say(R"(
    Nobody told it about words or animals. Whatever helps to predict the next token lowers the loss,
    so that is what it learns. With more text and more layers, that comes to include grammar and
    facts. To try a book, with the program that `./run` builds:

        build/release/bin/gradus train generate --text book.txt)");

  return finish({
      .read = "transformer/family/gpt.cpp, and how next_logits() slides the window along.",
      .breakpoint = "gradus::Gpt::next_logits",
      .look_at = "`print target` and `print cache.length`, then `continue`: a token a step.",
      .try_this =
          "From an animal's last letter to its sound is 14 characters. Give `short_sighted` a "
          "context of 14, then 16, then 20. Why is a context that is only just long enough of so "
          "little use? Count the windows that hold both the animal and its sound.",
  });
}
