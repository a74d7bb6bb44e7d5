#include <cmath>
#include <map>
#include <set>

#include "tests/test.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

namespace {

constexpr int a = first_symbol;
constexpr int b = first_symbol + 1;

// The next token's probabilities depend on the last token alone: a row of the table for each.
struct Chain : SequenceModel {
  explicit Chain(const Tensor& probabilities, Conventions given = {})
      : table(log(probabilities)), given(given) {}
  Tensor forward(const Tensor&, const Tensor& target) const override {
    rows_seen.push_back(target.size(0));
    return embedding(table, target);
  }
  Conventions conventions() const override { return given; }
  Members members() const override { return {}; }

  Tensor table;
  Conventions given;
  mutable std::vector<Index> rows_seen;
};

// First the end (0.6) or a (0.4); after a comes b, and after b the end.
Chain short_or_long() {
  return Chain(tensor(
      {{0, 0, 1, 0, 0}, {0, 0, 0.6, 0.4, 0}, {0, 0, 1, 0, 0}, {0, 0, 0, 0, 1}, {0, 0, 1, 0, 0}}));
}

// A random model whose answers differ with the source, and end at different lengths.
Transformer lively_model(int seed) {
  manual_seed(seed);
  Transformer model({.vocabulary = 8, .d_model = 16, .heads = 2, .decoder_layers = 2});
  model.to(float64);  // so that rounding decides no tie
  for (const Tensor& parameter : model.parameters()) {
    if (parameter.rank() == 2) parameter.assign(detach(parameter) * 3);
  }
  return model;
}

std::vector<Tokens> random_sources(Index count, int seed) {
  Random random(seed);
  std::set<Tokens> sources;
  while (std::ssize(sources) < count) {
    Tokens source(random.integer(7));
    for (int& token : source) token = first_symbol + static_cast<int>(random.integer(5));
    sources.insert(source);
  }
  return {sources.begin(), sources.end()};
}

// The best score of any answer of at most `limit` tokens that goes on from the token `last`.
double best_score(const Chain& chain, int last, double so_far, int written, int limit,
                  double penalty) {
  double best = -INFINITY;
  for (int token = end_token; token < chain.table.size(1); ++token) {
    const double total = so_far + chain.table.at({last, token});
    const bool over = token == end_token || written + 1 == limit;
    best = std::max(best, over ? total / std::pow(written + 1, penalty)
                               : best_score(chain, token, total, written + 1, limit, penalty));
  }
  return best;
}

}  // namespace

TEST_CASE("beam search goes on while a longer answer can still win") {
  const Chain chain = short_or_long();
  const Hypothesis best = beam_search(chain, {{a}}, {.beams = 2})[0];
  CHECK(best.tokens == Tokens{a, b});
  CHECK(best.score == Approx(-0.3054).margin(1e-4));

  const Hypothesis unforgiving = beam_search(chain, {{a}}, {.beams = 2, .length_penalty = 0})[0];
  CHECK(unforgiving.tokens.empty());
  CHECK(unforgiving.score == Approx(-0.5108).margin(1e-4));

  const auto at_once = [](const Beam&) { return true; };
  CHECK(beam_search(chain, {{a}}, {.beams = 2, .stop_early = at_once})[0].tokens.empty());
}

TEST_CASE("a beam with room for every answer finds the best one, whatever the length penalty") {
  const double penalty = GENERATE(-1.0, 0.0, 0.6, 1.0, 2.0);
  for (int seed = 0; seed < 10; ++seed) {
    manual_seed(seed);
    const Chain chain(softmax(randn({5, 5}, float64) * 2));
    const Hypothesis found =
        beam_search(chain, {{a}}, {.beams = 48, .length_penalty = penalty}, {.max_tokens = 5})[0];
    CHECK(found.score == Approx(best_score(chain, start_token, 0, 0, 5, penalty)));
  }
}

TEST_CASE("an answer depends neither on its batch mates nor on the cache") {
  const int seed = GENERATE(1, 2, 3);
  const Transformer model = lively_model(seed);
  const std::vector<Tokens> sources = random_sources(20, seed);
  const DecodingOptions cached{.max_tokens = 18, .extra_tokens_per_input_token = 1};
  DecodingOptions plain = cached;
  plain.use_cache = false;

  const std::vector<Tokens> greedy = greedy_decode(model, sources, cached);
  const std::vector<Tokens> sampled = sample(model, sources, {.seed = 5}, cached);
  const std::vector<Hypothesis> searched = beam_search(model, sources, {.beams = 3}, cached);
  const std::vector<Hypothesis> narrow = beam_search(model, sources, {.beams = 1}, cached);
  CHECK(std::set<Tokens>(sampled.begin(), sampled.end()).size() > 3);
  for (std::size_t i = 0; i < sources.size(); i += 2) {
    CHECK(greedy[i] == greedy_decode(model, {sources[i]}, plain)[0]);
    CHECK(greedy[i] == narrow[i].tokens);
    CHECK(sampled[i] == sample(model, {sources[i]}, {.seed = 5}, plain)[0]);
    const Hypothesis alone = beam_search(model, {sources[i]}, {.beams = 3}, plain)[0];
    CHECK(searched[i].tokens == alone.tokens);
    CHECK(searched[i].score == Approx(alone.score));
  }
}

TEST_CASE("a copy of a cache goes its own way") {
  const Transformer model = lively_model(1);
  const Evaluating evaluating(model);
  const Tensor source = token_ids({{3, 4}});
  Cache first;
  model.next_logits(source, token_ids({{1, 3}}), first);
  Cache second = first;
  model.next_logits(source, token_ids({{1, 3, 4}}), first);
  model.next_logits(source, token_ids({{1, 3, 5}}), second);
  const Tensor target = token_ids({{1, 3, 4, 6}});
  const Tensor expected = select(model(source, target), 1, -1);
  CHECK(max(abs(model.next_logits(source, target, first) - expected)).item() < 1e-9);
}

TEST_CASE("padding and the start token are never written, however likely") {
  const Chain chain(expand(tensor({0.5, 0.4, 0.01, 0.06, 0.03}), {5, 5}));
  CHECK(greedy_decode(chain, {{a}}, {.max_tokens = 3})[0] == Tokens{a, a, a});
  CHECK(beam_search(chain, {{a}}, {}, {.max_tokens = 3})[0].tokens == Tokens{a, a, a});
  for (const Tokens& answer : sample(chain, std::vector<Tokens>(7, {a}))) {
    for (const int token : answer) CHECK(token >= first_symbol);
  }
}

TEST_CASE("a model without an encoder continues prompts of any lengths, and id 0 is a token") {
  const Chain counting(tensor({{0, 1, 0}, {0, 0, 1}, {1, 0, 0}}),
                       {false, no_token, no_token, no_token});
  const std::vector<Tokens> answers = greedy_decode(counting, {{0, 1}, {2}}, {.max_tokens = 3});
  CHECK(answers == std::vector<Tokens>{{2, 0, 1}, {0, 1, 2}});
  CHECK(beam_search(counting, {{0, 1}}, {}, {.max_tokens = 3})[0].tokens == answers[0]);
  CHECK_THROWS_WITH(greedy_decode(counting, {Tokens()}), ContainsSubstring("prompt is empty"));
}

TEST_CASE("finished sequences leave the batch, and tokens stream as they are picked") {
  Chain chain = short_or_long();
  chain.given.has_encoder = false;
  std::vector<std::pair<Index, Index>> streamed;  // the input, and how many steps had run
  const auto note = [&](Index input, int) { streamed.emplace_back(input, chain.rows_seen.size()); };
  CHECK(greedy_decode(chain, {{b}, {a}}, {.on_token = note}) == std::vector<Tokens>{{}, {b}});
  CHECK(chain.rows_seen == std::vector<Index>{2, 1});
  CHECK(streamed == std::vector<std::pair<Index, Index>>{{1, 1}});
}

TEST_CASE("a hook can rule tokens out, but not all of them") {
  const Chain chain = short_or_long();
  const auto not_empty = [](const Draft& draft, const Tensor& scores) {
    if (draft.written == 0) scores.set({end_token}, -INFINITY);
  };
  CHECK(greedy_decode(chain, {{a}}, {.adjust = not_empty})[0] == Tokens{a, b});

  const double score = GENERATE(-INFINITY, NAN);
  const DecodingOptions spoiled{
      .adjust = [&](const Draft&, const Tensor& scores) { scores.assign(full({}, score)); }};
  CHECK_THROWS_WITH(greedy_decode(chain, {{a}}, spoiled), ContainsSubstring("score is"));
  CHECK_THROWS_WITH(sample(chain, {{a}}, {}, spoiled), ContainsSubstring("score is"));
  CHECK_THROWS_WITH(beam_search(chain, {{a}}, {}, spoiled), ContainsSubstring("score is"));
}

TEST_CASE("temperature, top-k and top-p reshape the probabilities") {
  const Tensor logits = log(tensor({0.2, 0.5, 0.3}));
  const auto gives = [&](const SamplingOptions& sampling, const std::vector<double>& expected) {
    const std::vector<double> found = sampling_probabilities(logits, sampling);
    for (int i = 0; i < 3; ++i) CHECK(found[i] == Approx(expected[i]).margin(1e-6));
  };
  gives({}, {0.2, 0.5, 0.3});
  gives({.temperature = 0}, {0, 1, 0});
  gives({.temperature = 1e-300}, {0, 1, 0});
  gives({.temperature = 0.5}, {0.04 / 0.38, 0.25 / 0.38, 0.09 / 0.38});
  gives({.top_k = 2}, {0, 0.625, 0.375});
  gives({.top_k = 10}, {0.2, 0.5, 0.3});
  gives({.top_p = 0.6}, {0, 0.625, 0.375});
  gives({.top_p = 0.01}, {0, 1, 0});
  gives({.top_k = 2, .top_p = 0.6}, {0, 1, 0});
}

TEST_CASE("samples follow the model's probabilities, and a seed repeats them") {
  const Chain chain = short_or_long();
  const std::vector<Tokens> inputs(2000, {a});
  const DecodingOptions one_thread{.on_token = [](Index, int) {}};  // Chain counts its calls
  const std::vector<Tokens> answers = sample(chain, inputs, {.seed = 1}, one_thread);
  std::map<Tokens, int> counts;
  for (const Tokens& answer : answers) ++counts[answer];
  CHECK(counts.size() == 2);
  CHECK(counts[{a, b}] == Approx(800).margin(90));  // four standard deviations
  CHECK(answers == sample(chain, inputs, {.seed = 1}, one_thread));
  CHECK(answers != sample(chain, inputs, {.seed = 2}, one_thread));
}

TEST_CASE("edge options work, and senseless ones are refused by name") {
  const Chain chain = short_or_long();
  CHECK(greedy_decode(chain, {}).empty());
  CHECK(beam_search(chain, {{a}}, {}, {.max_tokens = 0})[0].tokens.empty());
  CHECK(sample(chain, {{a}}, {.temperature = 0}) == greedy_decode(chain, {{a}}));
  CHECK_THROWS_WITH(sample(chain, {{a}}, {.temperature = -1}), ContainsSubstring("temperature"));
  CHECK_THROWS_WITH(sample(chain, {{a}}, {.top_k = -1}), ContainsSubstring("top-k"));
  CHECK_THROWS_WITH(sample(chain, {{a}}, {.top_p = 0}), ContainsSubstring("top-p"));
  CHECK_THROWS_WITH(beam_search(chain, {{a}}, {.beams = 0}), ContainsSubstring("beams"));
  CHECK_THROWS_WITH(greedy_decode(chain, {{a}}, {.max_tokens = -1}),
                    ContainsSubstring("max_tokens"));
}
