// The blocks that you have read, with other people's weights. Run this with `./run lesson 25`.
#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "autograd/inspect/recorder.hpp"
#include "text/terminal.hpp"
#include "text/tokenizer.hpp"
#include "transformer/family/family.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

struct Published {
  explicit Published(const std::string& folder)
      : model(load_pretrained(folder).model),
        tokenizer(Tokenizer::load(folder + "/tokenizer.json")) {}

  Tokens encode(const std::string& text) const {
    return tokenizer.add_special_tokens(tokenizer.encode(text));
  }
  Index position_of(const std::string& word, const Tokens& ids) const {
    return std::ranges::find(ids, tokenizer.encode(" " + word)[0]) - ids.begin();
  }

  std::unique_ptr<SequenceModel> model;
  Tokenizer tokenizer;
};

// Draws the five likeliest tokens at one position, and returns the likeliest.
std::string show_guesses(const Published& published, const Tokens& ids, Index position) {
  const Tensor logits = (*published.model)({}, pad({ids}));
  const Tensor left = softmax(select(select(logits, 0, 0), 0, position));
  Tokens best;
  std::vector<double> probabilities;
  for (int rank = 0; rank < 5; ++rank) {
    best.push_back(argmax(left).item());
    probabilities.push_back(left.at({best.back()}));
    left.set({best.back()}, 0);
  }
  draw(bar_chart(published.tokenizer.labels(best), probabilities));
  return published.tokenizer.label(best[0]);
}

struct Puzzle {
  std::string text, pronoun, right, wrong;
};

// Two pronouns, and pairs of nouns that they tell apart: some to find a head, and some to test it.
using Pairs = std::vector<std::pair<std::string, std::string>>;
const std::vector<std::string> pronouns = {"he", "she"};
const Pairs search_pairs = {{"king", "queen"}, {"boy", "girl"}};
const Pairs test_pairs = {{"father", "mother"}, {"uncle", "aunt"}, {"man", "woman"}};

// Each pair comes in both orders and with both pronouns, so that position is no clue.
std::vector<Puzzle> puzzles_from(const Pairs& pairs) {
  std::vector<Puzzle> puzzles;
  for (const auto& [one, other] : pairs) {
    for (const auto& [first, second] : {std::pair(one, other), std::pair(other, one)}) {
      const std::string start = "The " + first + " met the " + second + " and then ";
      puzzles.push_back({start + pronouns[0] + " left.", pronouns[0], one, other});
      puzzles.push_back({start + pronouns[1] + " left.", pronouns[1], other, one});
    }
  }
  return puzzles;
}

// The weight that the pronoun's query gives to each token: [layers, heads, tokens].
Tensor weights_from(const Published& published, const Puzzle& puzzle) {
  const Tokens ids = published.encode(puzzle.text);
  const Recorder recorder({"*.weights"});
  (*published.model)({}, pad({ids}));
  std::vector<Tensor> layers;
  for (const std::string& name : recorder.names()) layers.push_back(recorder[name]);
  return select(concatenate(layers), 2, published.position_of(puzzle.pronoun, ids));
}

// The weight on the right noun less the weight on the wrong one: [puzzles, layers, heads].
Tensor margins(const Published& published, const std::vector<Puzzle>& puzzles) {
  std::vector<Tensor> all;
  for (const Puzzle& puzzle : puzzles) {
    const Tokens ids = published.encode(puzzle.text);
    const Tensor weights = weights_from(published, puzzle);
    all.push_back(select(weights, 2, published.position_of(puzzle.right, ids)) -
                  select(weights, 2, published.position_of(puzzle.wrong, ids)));
  }
  return stack(all);
}

void find_pronoun_head(const Published& published) {
  const Tensor margin = mean(margins(published, puzzles_from(search_pairs)), 0);  // [layers, heads]
  draw(heat_map(margin, {.title = "the margin of each layer (row) and head (column)"}));
  const Index best = argmax(margin).item();
  const Index layer = best / margin.size(1);
  const Index head = best % margin.size(1);

  const auto test = puzzles_from(test_pairs);
  const Tensor tested = select(select(margins(published, test), 1, layer), 1, head);
  const double right = sum(tested > 0).item();
  claim(above(right, 9.5),
        "Layer {}, head {} leads. It prefers the right noun in {} of {} new sentences.", layer,
        head, right, test.size());
  const auto row = [&](int i) {
    return select(select(weights_from(published, test[i]), 0, layer), 0, head);
  };
  std::vector<std::string> columns = published.tokenizer.labels(published.encode(test[0].text));
  columns[published.position_of(pronouns[0], published.encode(test[0].text))] = "itself";
  draw(heat_map(stack({row(0), row(1)}), {.rows = pronouns, .columns = columns, .numbers = true}));
}

int main() {
  title("Lesson 25: Inside the real GPT-2 and BERT");
  const char* chosen = std::getenv("GRADUS_MODELS");
  const std::string models = chosen != nullptr ? chosen : "models";
  if (!std::filesystem::exists(models + "/gpt2/model.safetensors") ||
      !std::filesystem::exists(models + "/bert-base-uncased/model.safetensors")) {
    return skip(R"(
      This lesson needs two published models, 1 GB in all. It looks for them in the folder "models",
      or in the one that the environment variable GRADUS_MODELS names. To download them:

          ./run fetch openai-community/gpt2
          ./run fetch google-bert/bert-base-uncased)");
  }
  const NoGrad no_grad;

  section("GPT-2 is lesson 23's model");
  const Published gpt2(models + "/gpt2");
  const Gpt& gpt = dynamic_cast<const Gpt&>(*gpt2.model);
  say(R"(
    OpenAI published GPT-2's weights in 2019. We have just loaded them into the same Gpt that learned
    about cats and owls. Its gelu has a slightly different formula, and it is larger: {} layers, {}
    heads, d_model {}, a context of {}, and {} tokens, which are pieces of words, as in lesson 21.
    The sign ␣ marks a token that starts with a space.)",
      gpt.config.decoder_layers, gpt.config.heads, gpt.config.d_model,
      gpt.embedding.context_length(), gpt.config.vocabulary);
  const Index d = gpt.config.d_model;
  const Index attention = 4 * (d * d + d);       // query, key, value and output, with their biases
  const Index feed_forward = 8 * d * d + 5 * d;  // to 4·d and back
  const Index norm = 2 * d;
  const Index tables = (gpt.config.vocabulary + gpt.embedding.context_length()) * d;
  const Index count =
      tables + gpt.config.decoder_layers * (attention + feed_forward + 2 * norm) + norm;
  claim(count == gpt.parameter_count(),
        "Adding up the blocks that you know gives all {} parameters.", count);
  const std::string prompt = "When the rain stopped, the children went";
  say("What comes after \"{}\"?", prompt);
  show_guesses(gpt2, gpt2.encode(prompt), -1);
  const Tokens answer = greedy_decode(gpt, {gpt2.encode(prompt)}, {.max_tokens = 4})[0];
  say("Greedy decoding goes on: \"{}{}\"", prompt, printable(gpt2.tokenizer.decode(answer)));

  section("BERT is lesson 24's");
  const Published bert(models + "/bert-base-uncased");
  const std::string gapped = "The capital of France is [MASK].";
  const Tokens ids = bert.encode(gapped);
  say(R"(
    Google's BERT, of 2018, learned by filling gaps in books and Wikipedia. It reads lower case, with
    [CLS] and [SEP] as its start and end tokens. What belongs in "{}"?)",
      gapped);
  claim(show_guesses(bert, ids, bert.position_of("[MASK]", ids)) == "paris",
        "Filling gaps has taught it facts as well as grammar.");

  section("Does a head of GPT-2 tie a pronoun to its noun?");
  say(R"(
    In lesson 10 we trained attention to do that. GPT-2 was only trained to predict tokens, so let us
    look. In "The king met the queen and then she left", take the weight that the query of "she"
    gives to "queen", less the weight on "king". Call that the margin, and average it over 8 such
    sentences. The best of 144 heads could be best by luck, so we then test it on other nouns.)");
  find_pronoun_head(gpt2);

  section("And a head of BERT?");
  find_pronoun_head(bert);
  say(R"(
    Both models have such a head, and nobody put it there. But most heads show nothing, and these
    sentences can be solved by gender alone. Weights show where a head looks. To learn whether the
    model relies on it, you would have to switch the head off and see what breaks.

    To see every head on a sentence of your own:

        build/release/bin/gradus explain models/gpt2 "The king said that he" --html gpt2.html)");

  return finish({
      .read =
          "transformer/family/pretrained_weights.cpp: the tables of names are all that it takes.",
      .breakpoint = "gradus::attention",
      .look_at = "This is the function from lesson 10, now running GPT-2. `print query`.",
      .try_this =
          "Let number decide instead of gender. Make the `pronouns` \"he\" and \"they\", and the "
          "second noun of each pair a plural: {\"king\", \"queens\"}. Is it the same head?",
  });
}
