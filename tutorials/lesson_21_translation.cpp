// From text to tokens and back: a translator of English numbers into German. Run this with
// `./run lesson 21`.
#include "text/bpe.hpp"
#include "text/tokenizer.hpp"
#include "transformer/transformer.hpp"
#include "tutorials/kit/probes.hpp"

using namespace gradus;
using namespace lesson;

using Words = std::vector<std::string>;

std::string english(int n) {  // from 1 to 999
  static const Words small = {"",        "one",     "two",       "three",    "four",
                              "five",    "six",     "seven",     "eight",    "nine",
                              "ten",     "eleven",  "twelve",    "thirteen", "fourteen",
                              "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"};
  static const Words tens = {"twenty", "thirty",  "forty",  "fifty",
                             "sixty",  "seventy", "eighty", "ninety"};
  if (n >= 100) return small[n / 100] + " hundred" + (n % 100 > 0 ? " " + english(n % 100) : "");
  return n < 20 ? small[n] : tens[n / 10 - 2] + (n % 10 > 0 ? "-" + small[n % 10] : "");
}

std::string german(int n) {
  static const Words small = {"",         "ein",      "zwei",     "drei",     "vier",
                              "fünf",     "sechs",    "sieben",   "acht",     "neun",
                              "zehn",     "elf",      "zwölf",    "dreizehn", "vierzehn",
                              "fünfzehn", "sechzehn", "siebzehn", "achtzehn", "neunzehn"};
  static const Words tens = {"zwanzig", "dreißig", "vierzig", "fünfzig",
                             "sechzig", "siebzig", "achtzig", "neunzig"};
  if (n >= 100) return small[n / 100] + "hundert" + german(n % 100);
  if (n < 20) return n == 1 ? "eins" : small[n];
  return (n % 10 > 0 ? small[n % 10] + "und" : "") + tens[n / 10 - 2];
}

std::string spaced(const Words& pieces) {
  std::string text;
  for (const std::string& piece : pieces) text += (text.empty() ? "" : " ") + piece;
  return text;
}

// One round of byte-pair encoding: joins the commonest pair of neighbours, and returns that pair.
std::pair<std::string, std::string> merge_commonest(std::vector<Words>& words) {
  std::map<std::pair<std::string, std::string>, int> counts;
  for (const Words& word : words) {
    for (std::size_t i = 0; i + 1 < word.size(); ++i) ++counts[{word[i], word[i + 1]}];
  }
  const auto rarer = [](const auto& a, const auto& b) { return a.second < b.second; };
  const auto [pair, count] = *std::max_element(counts.begin(), counts.end(), rarer);
  std::string row;
  for (Words& word : words) {
    for (std::size_t i = 0; i + 1 < word.size(); ++i) {
      if (word[i] != pair.first || word[i + 1] != pair.second) continue;
      word[i] += pair.second;
      word.erase(word.begin() + i + 1);
    }
    row += fmt::format("{:<12}", spaced(word));
  }
  table_row("{:>3} + {:<3}{} times     {}", pair.first, pair.second, count, row);
  return pair;
}

Index place_of(const std::string& piece, const Words& pieces) {
  return std::ranges::find(pieces, piece) - pieces.begin();
}

int main() {
  title("Lesson 21: Translation: from twenty-three to dreiundzwanzig");

  section("Words are too many, and letters too small");
  say(R"(
    German writes a number as one word, and says the units before the tens: three-and-twenty. We
    will train on the numbers from 1 to 999, and hold out the multiples of 7.)");
  for (const int n : {3, 20, 23, 623}) table_row("{:<28}{}", english(n), german(n));
  Words texts;
  for (int n = 1; n <= 999; ++n) {
    if (n % 7 != 0) texts.insert(texts.end(), {english(n), german(n)});
  }
  const std::string unseen = german(623);
  const Tokenizer by_word = train_tokenizer(texts, {.kind = TokenizerKind::words});
  const Tokenizer by_letter = train_tokenizer(texts, {.kind = TokenizerKind::characters});
  say("First the text must become tokens. That is the job of a tokenizer. There are two easy "
      "kinds.");
  claim(
      by_word.encode(unseen) == Tokens{by_word.special().unknown},
      "A token for each word makes a vocabulary of {}, yet the held-out {} is not in it. The model "
      "could never write it.",
      by_word.size(), unseen);
  claim(by_letter.decode(by_letter.encode(unseen)) == unseen,
        "A token for each letter can spell it, but takes {} tokens. Attention scores every pair of "
        "tokens, so its work grows as the square of the length.",
        by_letter.encode(unseen).size());

  section("Byte-pair encoding");
  say(R"(
    Byte-pair encoding, or BPE, finds pieces in between. Start from single letters. Count all pairs
    of neighbours, make the commonest pair a new token, and repeat. On four German numbers:)");
  std::vector<Words> words = {
      {"e", "i", "n"}, {"e", "i", "n", "s"}, {"z", "w", "e", "i"}, {"d", "r", "e", "i"}};
  const MergeList merges = {merge_commonest(words), merge_commonest(words)};
  claim(learn_merges({{"ein", 1}, {"eins", 1}, {"zwei", 1}, {"drei", 1}}, 2) == merges,
        "The library's learn_merges() makes the same two merges.");
  const int size = 345;
  const Tokenizer tokenizer = train_tokenizer(texts, {.vocabulary_size = size});
  say(R"(
    The library starts from the 256 bytes in which all text is stored, so nothing is ever unknown.
    We let it make {} merges on our training text, both languages together. The sign ␣ is a space,
    which belongs to the word after it; the first word is given one too.)",
      size - 256 - first_symbol);
  const auto pieces = [&](const std::string& text) {
    return tokenizer.labels(tokenizer.encode(text));
  };
  for (const std::string& text : {english(623), unseen, german(45), std::string("two cats")}) {
    table_row("{:<30}{}", text, spaced(pieces(text)));
  }
  claim(tokenizer.decode(tokenizer.encode(unseen)) == unseen && pieces(unseen).size() < 8,
        "The word that it never saw is {} tokens, and they join up to the same text.",
        pieces(unseen).size());
  say("BPE counts; it does not understand. Some pieces mean something, and some do not.");

  section("Training");
  std::vector<Example> training;
  std::vector<Example> held_out;
  for (int n = 1; n <= 999; ++n) {
    const Example example{tokenizer.encode(english(n)), tokenizer.encode(german(n))};
    (n % 7 != 0 ? training : held_out).push_back(example);
  }
  say(R"(
    From here on it is the training of lesson 18, with one addition. We have only {} examples and go through
    them many times, so the model could overfit. The paper's guard against that is dropout: in
    training, a random tenth of the elements of the embeddings and of each sublayer's result are set
    to 0, so that the model cannot lean on any one. The rest are divided by 0.9 to make up for it.)",
      training.size());
  show({{"twenty 9s, after dropout", dropout(full({20}, 9), 0.1)}});
  const Transformer model({.vocabulary = tokenizer.size(),
                           .d_model = 32,
                           .d_ff = 64,
                           .dropout = 0.1,
                           .pre_norm = true});
  Trainer(model, {.steps = 1000, .learning_rate = 0.01, .seed = seed()})
      .run(shuffled_task(training, 32, seed()));
  model.eval();  // turns dropout off
  say("After 1000 steps we turn dropout off, and ask for some held-out numbers:");
  for (const int n : {21, 98, 112, 350, 623, 987}) {
    const Tokens answer = greedy_decode(model, {tokenizer.encode(english(n))})[0];
    table_row("{:<28}→  {}", english(n), tokenizer.decode(answer));
  }
  const double accuracy = 100 * exact_match(model, held_out);
  claim(above(accuracy, 85),
        "Of the {} numbers that it never saw, it translates {:.0f}% perfectly.", held_out.size(),
        accuracy);

  section("Attention shows the reordering");
  const Words rows = pieces(unseen);
  const Words columns = pieces(english(623));
  const auto looks = [&](const Example& example) {  // [German tokens and <end>, English tokens]
    return weights_of("cross_attention", model, {example});
  };
  const Tensor weights = looks({tokenizer.encode(english(623)), tokenizer.encode(unseen)});
  draw(heat_map(slice(weights, 0, 0, -1),
                {.title = "cross-attention, while each German token is written",
                 .rows = rows,
                 .columns = columns,
                 .numbers = true}));
  double for_units = 0;  // the weight after the hyphen, while writing the token before "und"
  double for_tens = 0;   // and while writing the token after it
  double count = 0;
  for (const Example& example : held_out) {
    const Index hyphen = place_of("-", tokenizer.labels(example.source));
    const Index und = place_of("und", tokenizer.labels(example.target));
    if (und == std::ssize(example.target)) continue;
    const Tensor after = slice(looks(example), 1, hyphen + 1, std::ssize(example.source));
    for_units += sum(select(after, 0, und - 1)).item();
    for_tens += sum(select(after, 0, und + 1)).item();
    ++count;
  }
  count = std::max(count, 1.0);  // with more merges, "und" is no token
  claim(above(for_units / count, for_tens / count + 0.3),
        "It jumps ahead, and then back. Over the held-out numbers, the word after the hyphen has "
        "{:.2f} of the weight just before \"und\", and {:.2f} just after.",
        for_units / count, for_tens / count);

  return finish({
      .read =
          "text/bpe.cpp. Then docs/paper.md, with the paper beside it: you now know every part.",
      .breakpoint = "merge_commonest",
      .look_at = "`print words` at each stop, and count the pairs yourself.",
      .try_this =
          "Raise `size` to 500. How many tokens does 623 take now, and what is left for attention "
          "to reorder? Then train on real sentences: docs/translation.md says how.",
  });
}
