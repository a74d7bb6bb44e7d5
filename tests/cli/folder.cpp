#include <nlohmann/json.hpp>
#include <set>

#include "cli/folder/model_folder.hpp"
#include "tests/scratch_folder.hpp"
#include "tests/test.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

namespace {

Model tiny_translator(const std::string& text = "abc") {
  const Tokenizer tokenizer = train_tokenizer({text}, {.kind = TokenizerKind::characters});
  return make_model({.task = "translate",
                     .config = {.vocabulary = tokenizer.size(),
                                .d_model = 6,
                                .heads = 2,
                                .d_ff = 5,
                                .decoder_layers = 2,
                                .dropout = 0.5,
                                .final_norm = true,
                                .tie_weights = true,
                                .activation = Activation::gelu_tanh,
                                .norm_epsilon = 0.1},
                     .tokenizer = tokenizer});
}

std::vector<double> logits_of(const Model& model) {
  return (*model.network)(pad({model.encode("cab")}), pad({{start_token, 4}})).values();
}

}  // namespace

TEST_CASE("a saved model comes back with the same logits, and no longer needs its files") {
  const ScratchFolder folder;
  const Model saved = tiny_translator();
  saved.network->eval();
  save_model(*saved.network, saved, folder / "new/model");
  const Model loaded = load_model(folder / "new/model");
  folder.write("new/model/model.safetensors", "");
  CHECK(logits_of(loaded) == logits_of(saved));
}

TEST_CASE("saving refuses to replace a model unasked, or to keep what would load wrongly") {
  const ScratchFolder folder;
  Model model = tiny_translator();
  save_model(*model.network, model, folder / "");
  const std::string weights = folder.read("model.safetensors");
  const auto refused = [&](SaveOptions options, const std::string& message) {
    CHECK_THROWS_WITH(save_model(*model.network, model, folder / "", options),
                      ContainsSubstring(message));
    CHECK(folder.read("model.safetensors") == weights);
  };
  refused({}, "holds a model already");
  model.network->parameters().back().set({0}, NAN);
  refused({.overwrite = true}, "output.bias holds numbers that are not finite");
  model.config.positions = [](Index length, Index width) { return zeros({length, width}); };
  refused({.overwrite = true}, "of your own");
}

TEST_CASE("a config.json that is wrong, or not that of the weights, is refused by name") {
  const ScratchFolder folder;
  const Model model = tiny_translator();
  save_model(*model.network, model, folder / "");
  const std::string good = folder.read("config.json");
  const std::pair<std::string, std::string> changes[] = {
      {R"({"format_version": 2})", "format version 2"},
      {R"({"d_model": null})", "has no \"d_model\""},
      {R"({"d_model": "6"})", "\"d_model\" cannot be \"6\""},
      {R"({"d_model": 6.5})", "\"d_model\" cannot be 6.5"},
      {R"({"d_model": -6})", "d_model must be at least 1"},
      {R"({"d_model": 18446744073709551615})", "d_model"},
      {R"({"padding": 4294967296})", "\"padding\" cannot be"},
      {R"({"pre_norm": 1})", "\"pre_norm\" cannot be 1"},
      {R"({"activation": "swish"})", "swish"},
      {R"({"architecture": "mamba"})", "mamba"},
      {R"({"rotary": true})", "unknown field \"rotary\""},
      {R"({"norm_epsilon": 0})", "norm_epsilon"},
      {R"({"heads": 4})", "4 equal heads"},
      {R"({"encoder_layers": 1000000})", "encoder_layers can be from 0 to 100"},
      {R"({"d_model": 8192, "d_ff": 8192})", "but model.safetensors has"},
      {R"({"d_ff": 7})", "expand.weight is [6, 5] in the file"},
      {R"({"tie_weights": false})", "has no tensor target_embedding"},
      {R"({"decoder_layers": 1})", "no place for decoder.layers.1"},
      {R"({"vocabulary": 99})", "its tokenizer has"}};
  for (const auto& [change, message] : changes) {
    auto config = nlohmann::json::parse(good);
    config.merge_patch(nlohmann::json::parse(change));
    folder.write("config.json", config.dump());
    CHECK_THROWS_WITH(load_model(folder / ""), ContainsSubstring(message));
  }
  for (const std::string& text : {good.substr(0, 50), std::string(), std::string(100'000, '[')}) {
    folder.write("config.json", text);
    CHECK_THROWS_WITH(load_model(folder / ""), ContainsSubstring("config.json: is not JSON"));
  }

  folder.write("config.json", "\xEF\xBB\xBF" + good);  // as Notepad saves it
  CHECK(load_model(folder / "").config.d_ff == 5);
  folder.write("tokenizer.json", tiny_translator("xyz").tokenizer->json());
  CHECK_THROWS_WITH(load_model(folder / ""), ContainsSubstring("another tokenizer"));
  std::filesystem::remove(folder / "tokenizer.json");
  CHECK_THROWS_WITH(load_model(folder / ""), ContainsSubstring("no tokenizer.json"));
}

TEST_CASE("a pass of length batches shows each example once, whichever step is asked for first") {
  Random random(GENERATE(1, 2, 3));
  const Index batch_size = GENERATE(1, 16, 1000);
  std::vector<Example> examples;
  Index tokens = 0;
  for (int i = 0; i < 500; ++i) {
    const Index length = 1 + random.integer(20);
    examples.push_back({Tokens(length + random.integer(4), first_symbol + i), Tokens(length, 3)});
    tokens += std::ssize(examples.back().source) + length + 1;
  }
  LengthBatches batches(examples, batch_size, 7);
  const Index steps = batches.steps_per_pass();
  const Tokens late = batches(2 * steps - 1).source.ids();

  std::vector<Tokens> orders(2);
  Index padded = 0;
  for (Index step = 0; step < 2 * steps; ++step) {
    const Batch batch = batches(step);
    for (const int id : select(batch.source, 1, 0).ids()) orders[step / steps].push_back(id);
    padded += batch.source.numel() + batch.target.numel();
  }
  CHECK(batches(2 * steps - 1).source.ids() == late);
  CHECK(orders[0] != orders[1]);
  for (const Tokens& order : orders) {
    CHECK(order.size() == 500);
    CHECK(std::set(order.begin(), order.end()).size() == 500);
  }
  if (batch_size <= 16) CHECK(padded < 1.1 * 2 * tokens);
}
