#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/scratch_folder.hpp"
#include "tests/test.hpp"
#include "transformer/family/family.hpp"

using namespace gradus;
using Json = nlohmann::json;

namespace {

double gap(const Tensor& a, const Tensor& b) { return max(abs(a - b)).item(); }

std::string fixture(const std::string& name) { return GRADUS_FIXTURES "/family/" + name; }
Json read_json(const std::string& path) { return Json::parse(std::ifstream(path)); }

// A copy of a fixture that a test may change.
struct Copy {
  explicit Copy(const std::string& name) { std::filesystem::copy(fixture(name), folder); }

  void change(const std::string& file, const Json& changes) const {
    Json values = read_json(folder + "/" + file);
    values.update(changes);
    std::ofstream(folder + "/" + file) << values;
  }

  ScratchFolder scratch;
  std::string folder = scratch / "model";
  std::string weights = folder + "/model.safetensors";
};

double gap_from_transformers(const std::string& folder) {
  const NamedTensors expected = load_tensors(folder + "/expected.safetensors");
  const Tensor& ids = expected[0].second;
  return gap((*load_pretrained(folder).model)(ids, ids), expected[1].second);
}

}  // namespace

TEST_CASE("a published model gives the logits that transformers gives") {
  const std::string name = GENERATE("gpt2", "bert", "bart");
  CHECK(gap_from_transformers(fixture(name)) < 1e-4);
}

TEST_CASE("greedy and beam answers are those of transformers, under each setting") {
  const std::string name = GENERATE("gpt2", "bart");
  for (const Json& expected : read_json(fixture(name) + "/expected.json")) {
    const Copy copy(name);
    copy.change("generation_config.json", expected["settings"]);
    const Pretrained loaded = load_pretrained(copy.folder);
    INFO(name << expected.dump());
    CHECK(generate(*loaded.model, expected["input"].get<Tokens>(), loaded.generation) ==
          expected["answer"].get<Tokens>());
  }
}

TEST_CASE("the end token may stand in a list, as it does after further training") {
  const Copy copy("gpt2");
  for (const Json& ends : {Json::array({7}), Json::array({7, 7})}) {
    copy.change("generation_config.json", Json::object({{"eos_token_id", ends}}));
    CHECK(load_pretrained(copy.folder).model->conventions().end == 7);
  }
}

TEST_CASE("settings may nest only so deep, and brackets in a text are no nesting") {
  const Copy copy("gpt2");
  const std::string brackets = std::string(40, '[') + std::string(40, ']');
  copy.change("config.json", Json::object({{"note", "\\\"" + brackets + "\\"}}));
  CHECK(load_pretrained(copy.folder).model_type == "gpt2");
  copy.change("config.json", Json::object({{"other", Json::parse(brackets)}}));
  CHECK_THROWS_WITH(load_pretrained(copy.folder), ContainsSubstring("nested too deeply"));
}

TEST_CASE("the names in older files work too") {
  const std::string name = GENERATE("gpt2", "bert", "bart");
  const Copy copy(name);
  NamedTensors tensors = load_tensors(copy.weights);
  const std::vector<std::pair<std::string, std::string>> older = {
      {"transformer.", ""},
      {"LayerNorm.weight", "LayerNorm.gamma"},
      {"LayerNorm.bias", "LayerNorm.beta"},
      {"shared", "decoder.embed_tokens"}};
  for (auto& [key, tensor] : tensors) {
    for (const auto& [now, then] : older) {
      if (key.find(now) != std::string::npos) key.replace(key.find(now), now.size(), then);
    }
  }
  save_tensors(tensors, copy.weights);
  CHECK(gap_from_transformers(copy.folder) < 1e-4);
}

TEST_CASE("what would change a published model's results is refused by name") {
  const auto refuses = [](const char* name, const char* file, const char* key, const Json& value) {
    const Copy copy(name);
    copy.change(file, Json::object({{key, value}}));
    CHECK_THROWS_WITH(load_pretrained(copy.folder), ContainsSubstring(key));
  };
  refuses("gpt2", "config.json", "model_type", "llama");
  refuses("gpt2", "config.json", "activation_function", "silu");
  refuses("gpt2", "config.json", "scale_attn_by_inverse_layer_idx", true);
  refuses("gpt2", "config.json", "tie_word_embeddings", false);
  refuses("gpt2", "config.json", "n_head", "twelve");
  refuses("gpt2", "config.json", "layer_norm_epsilon", -1);
  refuses("gpt2", "generation_config.json", "repetition_penalty", 1.2);
  refuses("gpt2", "generation_config.json", "min_p", 0.1);
  refuses("gpt2", "generation_config.json", "eos_token_id", Json::array({1, 2}));
  refuses("bert", "config.json", "architectures", Json::array({"BertForTokenClassification"}));
  refuses("bert", "config.json", "position_embedding_type", "relative_key");
  refuses("bart", "config.json", "scale_embedding", true);
  refuses("bart", "config.json", "decoder_attention_heads", 3);
  refuses("bart", "generation_config.json", "forced_bos_token_id", 9999);
}

TEST_CASE("weights that do not match config.json are never half loaded") {
  const auto says = [](const char* key, Index value, const char* message) {
    const Copy copy("gpt2");
    copy.change("config.json", Json::object({{key, value}}));
    CHECK_THROWS_WITH(load_pretrained(copy.folder), ContainsSubstring(message));
  };
  says("n_layer", 3, "h.2.");
  says("n_layer", 1, "no place for transformer.h.1.");
  says("n_positions", 1 << 30, "wpe.weight is [48, 12]");
  says("n_layer", 1 << 30, "too small");
  says("n_inner", 1 << 30, "too small");
}

TEST_CASE("a published model can be trained further, and its file stays as it was") {
  const std::string name = GENERATE("gpt2", "bert", "bart");
  const Copy copy(name);
  const Pretrained loaded = load_pretrained(copy.folder);
  const Batch batch{token_ids({{5, 6, 7}}), token_ids({{5, 6, 7}}), token_ids({{6, 7, 8}})};
  const double before = score_text(*loaded.model, {batch}).loss;
  Trainer(*loaded.model, {.steps = 30, .learning_rate = 0.02}).run([&](Index) { return batch; });
  CHECK(score_text(*loaded.model, {batch}).loss < before / 2);
  CHECK(gap_from_transformers(copy.folder) < 1e-4);
}

TEST_CASE("padding does not change a sentence's logits in GPT, BERT or BART") {
  const std::string name = GENERATE("gpt2", "bert", "bart");
  const Pretrained loaded = load_pretrained(fixture(name));
  loaded.model->to(float64);  // the fixtures' large weights magnify float32's rounding
  const Tensor alone = token_ids({{5, 6, 7}});
  const Tensor both = pad({{5, 6, 7}, {8, 9, 10, 11, 12}}, loaded.config.padding);
  const Tensor beside = slice(select((*loaded.model)(both, both), 0, 0), 0, 0, 3);
  CHECK(gap((*loaded.model)(alone, alone), beside) < 1e-9);
}

TEST_CASE("GPT's cache changes no logit, and past its context it reads the latest tokens") {
  manual_seed(0);
  const Gpt model(gpt_config(11, 8, 2, 2), 8);
  const Evaluating evaluating(model);
  const Tensor text = randint(11, {2, 12});
  Cache cache;
  for (const Index length : {3, 5, 8, 9, 12}) {
    const Tensor window = slice(text, 1, std::max<Index>(length - 8, 0), length);
    const Tensor cached = model.next_logits({}, slice(text, 1, 0, length), cache);
    CHECK(gap(cached, select(model({}, window), 1, -1)) < 1e-5);
  }
  CHECK_THROWS_WITH(model({}, text), ContainsSubstring("12 tokens do not fit"));
}

TEST_CASE("BERT says that it cannot continue a text") {
  const Bert model(bert_config(11, 8, 2, 1), 8);
  CHECK_THROWS_WITH(greedy_decode(model, {{3}}), ContainsSubstring("fills gaps"));
}

TEST_CASE("each label of a window is the next token, and measuring counts each once") {
  const int length = GENERATE(2, 3, 9, 17, 18, 1100);
  Tokens text(length);
  for (int i = 0; i < length; ++i) text[i] = i;

  const Task task = next_token_task(text, 8, 3, 1);
  const Batch late = task(70);
  for (const Index step : {0, 1, 70})
    CHECK(gap(to(task(step).labels, float32), to(task(step).target, float32) + 1) == 0);
  CHECK(task(70).target.ids() == late.target.ids());

  Tokens labels;
  for (const Batch& batch : next_token_batches(text, 8)) {
    for (const int label : batch.labels.ids()) {
      if (label != ignored_label) labels.push_back(label);
    }
  }
  CHECK(labels == Tokens(text.begin() + 1, text.end()));
}

TEST_CASE("masking chooses at least one word, never a special token, and hides most choices") {
  const Masking masking{.mask = 3, .vocabulary = 1000, .first_word = 4};
  Random random(0);
  const Tokens sentence = {start_token, 10, 11, 12, 13, end_token};
  const Batch batch = masked_batch(std::vector<Tokens>(1000, sentence), masking, random);
  const Tensor chosen = batch.labels != ignored_label;
  CHECK(min(sum(chosen, 1)).item() >= 1);
  CHECK(sum(select(chosen, 1, 0) + select(chosen, 1, -1)).item() == 0);
  const Tensor original = token_ids(sentence, {6});
  CHECK(gap(chosen, batch.labels == original) == 0);
  CHECK(sum((1 - chosen) * (batch.target != original)).item() == 0);
  CHECK((sum(batch.target == masking.mask) / sum(chosen)).item() == Approx(0.8).margin(0.05));
}

TEST_CASE("a model that reads no source refuses examples that have one") {
  const Batch batch = make_batch({{{3, 4}, {4, 3}}});
  const Gpt gpt(gpt_config(8, 8, 1, 1), 8);
  const Bert bert(bert_config(8, 8, 1, 1), 8);
  CHECK_THROWS_WITH(Trainer(gpt).step(batch), ContainsSubstring("no encoder to read them"));
  CHECK_THROWS_WITH(Trainer(bert).step(batch), ContainsSubstring("no encoder to read them"));
  CHECK(Trainer(gpt).step(make_batch({{{}, {4, 3}}})) > 0);
}

TEST_CASE("a masked task takes 0 as a word when another id is the padding") {
  Masking masking{.mask = 2, .vocabulary = 8};
  masking.padding = 1;
  const Batch batch = masked_task({{0, 5, 6}, {0, 7, 5}}, masking, 2)(0);
  CHECK(batch.target.shape() == Shape{2, 3});
}
