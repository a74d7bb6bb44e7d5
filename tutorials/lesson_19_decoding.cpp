// A model only scores the next token. Decoding turns those scores into sentences, and there is more
// than one way. Run this with `./run lesson 19`.
#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

enum Id { cats = first_symbol, dogs, fish, nap, purr, hunt, bark, swim, vocabulary };
const std::vector<std::string> words = {"<pad>", "<start>", "<end>", "cats", "dogs", "fish",
                                        "nap",   "purr",    "hunt",  "bark", "swim"};

// After each token, what may come next and with what probability. After the rest comes <end>.
const std::map<int, std::map<int, double>> grammar = {
    {start_token, {{cats, 0.5}, {dogs, 0.35}, {fish, 0.1}, {purr, 0.05}}},
    {cats, {{nap, 0.4}, {purr, 0.3}, {hunt, 0.3}}},
    {dogs, {{bark, 0.8}, {nap, 0.2}}},
    {fish, {{swim, 1}}}};

// A stand-in for a trained transformer, so that we know its probabilities exactly.
struct Speaker : SequenceModel {
  Speaker() {
    for (int token = 0; token < vocabulary; ++token) {
      if (!grammar.contains(token)) next.set({token, end_token}, 1);
    }
    for (const auto& [token, choices] : grammar) {
      for (const auto& [choice, probability] : choices) next.set({token, choice}, probability);
    }
  }
  Tensor forward(const Tensor& /*source*/, const Tensor& target) const override {
    return log(embedding(next, target));  // the logits whose softmax is those probabilities
  }
  Conventions conventions() const override { return {.has_encoder = false}; }
  Members members() const override { return {}; }

  Tensor next = zeros({vocabulary, vocabulary});
};

std::string spell(const Tokens& tokens) {
  std::string text;
  for (const int token : tokens) text += (text.empty() ? "" : " ") + words[token];
  return text;
}

// Samples 2000 sentences, and returns the share that each one got.
std::map<std::string, double> census(const Speaker& model, SamplingOptions options) {
  options.seed = seed();
  std::map<std::string, double> shares;
  for (const Tokens& sentence : sample(model, std::vector<Tokens>(2000), options)) {
    shares[spell(sentence)] += 1.0 / 2000;
  }
  return shares;
}

// The probabilities of cats, dogs, fish and purr as the first word.
Tensor first_words(const Speaker& model, const SamplingOptions& options) {
  const Tensor logits = log(select(model.next, 0, start_token));
  const std::vector<double> all = sampling_probabilities(logits, options);
  return tensor({all[cats], all[dogs], all[fish], all[purr]});
}

int main() {
  title("Lesson 19: Decoding: from probabilities to sentences");

  section("A language with choices");
  say(R"(
    A copy has one right answer, but a sentence can go on in many ways. Choosing among them is called
    decoding. To study it we use a model that is only a table, so that we know its probabilities
    exactly. Like any trained model it has a flaw: now and then it starts with a verb.)");
  for (const auto& [token, choices] : grammar) {
    std::string row;
    for (const auto& [choice, p] : choices) row += fmt::format("{:<5}{:<8}", words[choice], p);
    table_row("after {:<11}{}", words[token], row);
  }
  table_row("after {:<11}<end> 1", "a verb");
  const Speaker model;
  const Tokens greedy = greedy_decode(model, {Tokens{}})[0];
  say(R"(
    So far we have always taken the likeliest token, which is greedy decoding. Here that is cats,
    then nap. A sentence's probability is the product of its tokens': 0.5 × 0.4 = 0.2.)");
  claim(greedy == Tokens{cats, nap},
        R"(greedy_decode() says "{}", and will never say anything else.)", spell(greedy));

  section("Sampling");
  say(R"(
    For variety, draw each token at random. Lay the probabilities end to end from 0 to 1, pick a
    random number in that range, and see where it lands: for the first word, below 0.5 is cats, from
    there to 0.85 is dogs, and so on. The library's sample() does this. Here are 2000 sentences:)");
  std::map<std::string, double> shares = census(model, {});
  std::vector<std::string> sentences;
  std::vector<double> heights;
  for (const auto& [sentence, share] : shares) {
    sentences.push_back(sentence);
    heights.push_back(share);
  }
  draw(bar_chart(sentences, heights, {.title = "share of the samples"}));
  claim(near(shares["cats nap"], 0.5 * 0.4, 0.05) && near(shares["dogs bark"], 0.35 * 0.8, 0.05),
        "Each comes about as often as its probability says.");
  claim(near(shares["purr"], 0.05, 0.025), R"(So does the mistake: "purr" is {:.1f}% of them.)",
        100 * shares["purr"]);

  section("Cutting off the tail");
  say(R"(
    A real vocabulary has a tail of thousands of bad tokens, each unlikely, and sooner or later one
    is drawn. There are three usual remedies. Each ends by dividing what is left by its sum.

        temperature 0.5   doubles the logits (lesson 7), which squares each probability
        top-k, k = 2      keeps the 2 likeliest tokens
        top-p, p = 0.9    keeps the likeliest until they add up to 0.9: here 0.5 + 0.35 + 0.1)");
  const Tensor plain = first_words(model, {});
  const auto rescaled = [](const Tensor& kept) { return kept / sum(kept); };
  const Tensor by_hand =
      stack({plain, rescaled(plain * plain), rescaled(plain * tensor({1, 1, 0, 0})),
             rescaled(plain * tensor({1, 1, 1, 0}))});
  draw(heat_map(by_hand, {.title = "the first word",
                          .rows = {"plain", "temperature", "top-k", "top-p"},
                          .columns = {"cats", "dogs", "fish", "purr"},
                          .numbers = true,
                          .decimals = 3}));
  claim(near(stack({plain, first_words(model, {.temperature = 0.5}),
                    first_words(model, {.top_k = 2}), first_words(model, {.top_p = 0.9})}),
             by_hand),
        "The library's sampling_probabilities() gives the same.");
  const std::size_t by_k = census(model, {.top_k = 2}).size();
  const std::map<std::string, double> by_p = census(model, {.top_p = 0.9});
  claim(!by_p.contains("purr") && by_p.size() == 6 && by_k == 4,
        "Top-p drops the mistake and keeps all {} good sentences. Top-k keeps only {}: it allows "
        "two choices at each step, even where three are good.",
        by_p.size(), by_k);

  section("Beam search");
  say(R"(
    For a translation we want no dice, just the likeliest sentence. Greedy decoding missed it: the
    bars showed "dogs bark" ahead of "cats nap". A real model has too many sentences to try them all, so
    beam search keeps the best few beginnings, called beams. With two, it keeps cats and dogs, tries
    every next token after each, and again keeps the best two:)");
  for (const int first : {cats, dogs}) {
    const double so_far = grammar.at(start_token).at(first);
    for (const auto& [second, p] : grammar.at(first)) {
      table_row("{:<12}{:<4} × {} = {:.2f}", spell({first, second}), so_far, p, so_far * p);
    }
  }
  const Hypothesis best = beam_search(model, {Tokens{}}, {.beams = 2})[0];
  claim(best.tokens == Tokens{dogs, bark} && near(std::exp(best.log_probability), 0.35 * 0.8).holds,
        R"(beam_search() finds "{}", with probability {:.2f}.)", spell(best.tokens),
        std::exp(best.log_probability));
  say(R"(
    Long products are too small for a float32, so it adds logarithms instead. And since each token
    lowers that sum, it compares finished sentences by the mean per token, or short ones would win.)");

  section("The key/value cache");
  say(R"(
    Lesson 15 fed the whole answer so far through the decoder for each new token. For 100 tokens that
    is 1 + 2 + ... + 100 = 5050 tokens' work. But under the causal mask, a token's keys and values do
    not depend on what follows it. So keep them, in a cache, and feed in only the newest token. We
    count the queries in a real, untrained transformer, and forbid it to write <end>.)");
  Index queries = 0;
  const auto counting = [&](const Tensor& q, const Tensor& k, const Tensor& v, const Mask& mask) {
    if (mask.is_causal()) queries += q.size(-2);
    return attention(q, k, v, mask);
  };
  const Transformer real({.vocabulary = vocabulary, .attention = counting});
  const auto write = [&](bool use_cache) {
    queries = 0;
    const auto never_end = [](const Draft&, const Tensor& row) { row.set({end_token}, -INFINITY); };
    return sample(real, {{cats}}, {},
                  {.max_tokens = 100, .use_cache = use_cache, .adjust = never_end});
  };
  const std::vector<Tokens> quickly = write(true);
  claim(near(queries, 100), "With the cache, the decoder's self-attention handles {} queries.",
        queries);
  const std::vector<Tokens> slowly = write(false);
  claim(near(queries, 5050) && slowly == quickly, "Without it, {}, to write the very same tokens.",
        queries);

  return finish({
      .read =
          "transformer/decoding/greedy.cpp, transformer/decoding/sampling.cpp and "
          "transformer/decoding/beam_search.cpp. The cache is in transformer/cached_attention.cpp.",
      .breakpoint = "gradus::extended",
      .look_at =
          "This adds to the cache, once for keys and once for values. `print earlier` is "
          "undefined at first, then grows by a row with each token. `print latest` is always "
          "one row.",
      .try_this = "Change the probabilities of the first word so that two beams miss the likeliest "
                  "sentence. Check that .beams = 3 finds it.",
  });
}
