#include "cli/explain/explain.hpp"

#include <nlohmann/json.hpp>

#include "tests/scratch_folder.hpp"
#include "tests/test.hpp"
#include "transformer/family/family.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

namespace {

nlohmann::json page_data(const SequenceModel& model, const Tokens& input, ExplainOptions options) {
  const ScratchFolder folder;
  options.html = folder / "page.html";
  explain(model, input, options);
  const std::string page = folder.read("page.html");
  const size_t begin = page.find('>', page.find("<script id=\"data\"")) + 1;
  return nlohmann::json::parse(page.substr(begin, page.find('<', begin) - begin));
}

std::vector<double> all_weights(const Module& model) {
  std::vector<Tensor> flat;
  for (const Tensor& parameter : model.parameters()) flat.push_back(reshape(parameter, {-1}));
  return concatenate(flat, 0).values();
}

// Has no layers, attention or embedding module for explain to find.
struct Bigram : SequenceModel {
  Tensor table = randn({6, 6}).requires_grad();
  Tensor forward(const Tensor&, const Tensor& target) const override {
    return embedding(table, target);
  }
  Members members() const override { return {{"table", table}}; }
};

}  // namespace

TEST_CASE("explain finds every attention layer of a model of any size") {
  const int seed = GENERATE(1, 2, 3, 4, 5, 6);
  manual_seed(seed);
  const ModelConfig config{.vocabulary = 9,
                           .d_model = 12,
                           .heads = 1 + (seed % 3),
                           .encoder_layers = 1 + (seed % 2),
                           .decoder_layers = 1 + (seed / 3),
                           .pre_norm = seed % 2 == 0};
  const Tokens input = (randint(6, {seed})).ids();
  const auto data = page_data(Transformer(config), input, {.answer = Tokens{5, 6, end_token}});

  REQUIRE(std::ssize(data["attention"]) == config.encoder_layers + (2 * config.decoder_layers));
  for (const auto& attention : data["attention"]) {
    const Index queries = attention["kind"] == "encoder" ? seed : 3;
    const Index keys = attention["kind"] == "decoder" ? 3 : seed;
    CHECK(attention["weights"]["shape"] == nlohmann::json{config.heads, queries, keys});
  }
  CHECK(data["stacks"][1]["ids"] == nlohmann::json{start_token, 5, 6});
  CHECK(data["choices"][2]["token"]["id"] == end_token);
  CHECK(data["stacks"][1]["layers"][0]["blocks"].size() == 3);
}

TEST_CASE("a choice does not depend on the tokens after it") {
  const Gpt model(gpt_config(9, 8, 2, 2), 16);
  const auto data = page_data(model, {3, 4}, {.decoding = {.max_tokens = 3}});
  const std::vector<double> sizes = data["choices"][1]["dependence"][0];
  REQUIRE(sizes.size() == 4);
  CHECK(sizes[2] > 0);
  CHECK(sizes[3] == 0);
}

TEST_CASE("explain leaves the weights, the gradients and the mode as they were") {
  const Transformer model({.vocabulary = 9, .d_model = 8, .dropout = 0.5});
  const std::vector<double> before = all_weights(model);
  ExplainOptions options{.decoding = {.max_tokens = 3}};
  options.snapshots = {Snapshot::of(Transformer({.vocabulary = 9, .d_model = 8}), 7)};
  CHECK(page_data(model, {3, 4}, options) == page_data(model, {3, 4}, options));

  options.snapshots.push_back(Snapshot::of(Transformer({.vocabulary = 9, .d_model = 4}), 8));
  CHECK_THROWS_WITH(page_data(model, {3, 4}, options), ContainsSubstring("snapshot of step 8"));
  CHECK(all_weights(model) == before);
  CHECK_FALSE(model.output.weight.has_grad());
  CHECK(model.training);
}

TEST_CASE("past its limits, explain refuses and says what to narrow") {
  const Gpt model(gpt_config(9, 8, 8, 3), 600);
  const ExplainOptions options{.decoding = {.max_tokens = 1}};
  CHECK_THROWS_WITH(explain(model, Tokens(513, 3)), ContainsSubstring("at most 512"));
  CHECK_THROWS_WITH(explain(model, {}), ContainsSubstring("empty"));
  CHECK_THROWS_WITH(explain(model, {3}, {.layers = {3}}), ContainsSubstring("from 0 to 2"));
  CHECK_THROWS_WITH(page_data(model, Tokens(410, 3), options),
                    ContainsSubstring("the limit is 12 million") && ContainsSubstring("--layers"));
}

TEST_CASE("only the layers asked for are shown") {
  const Gpt model(gpt_config(9, 8, 2, 3), 16);
  const auto data = page_data(model, {3}, {.decoding = {.max_tokens = 1}, .layers = {1}});
  REQUIRE(data["attention"].size() == 1);
  CHECK(data["attention"][0]["path"] == "decoder.layers.1.self_attention");
  CHECK(data["gradient_paths"] == nlohmann::json{"embedding", "decoder.layers.1"});
}

TEST_CASE("the terminal view names the head, and keeps control characters out") {
  const Transformer model({.vocabulary = 9, .d_model = 8});
  const auto label = [](int id) { return fmt::format("\x1b[{}J", id); };
  const std::string view = explain(model, {3, 4}, {.label = label, .answer = Tokens{5, 2}});
  CHECK_THAT(view, ContainsSubstring("In   \\x1b[3J \\x1b[4J\nOut  \\x1b[5J \\x1b[2J\n"));
  CHECK_THAT(view, ContainsSubstring("decoder.layers.0.cross_attention, head 0"));
  CHECK_THAT(view, !ContainsSubstring("\x1b[3J") && !ContainsSubstring("\x1b[5J"));
}

TEST_CASE("a model with no attention still gets its choices explained") {
  const Bigram model;
  const auto data = page_data(model, {3}, {.answer = Tokens{4}});
  CHECK(data["attention"].empty());
  const double probability = softmax(model.table).at({start_token, 4});
  CHECK(data["choices"][0]["loss"].get<double>() == Approx(-std::log(probability)));
}
