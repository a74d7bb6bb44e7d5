#include "transformer/family/pretrained.hpp"

#include <filesystem>

#include "nn/without_initial_values.hpp"
#include "transformer/family/bart.hpp"
#include "transformer/family/bert.hpp"
#include "transformer/family/gpt.hpp"
#include "transformer/family/pretrained_settings.hpp"
#include "transformer/family/pretrained_weights.hpp"

namespace gradus {
namespace {

Activation activation_in(const SettingsFile& file, const std::string& key, const char* usual) {
  const std::string name = file.text(key, usual);
  if (name == "relu") return Activation::relu;
  if (name == "gelu") return Activation::gelu;
  if (name == "gelu_new" || name == "gelu_pytorch_tanh") return Activation::gelu_tanh;
  file.refuse(key, "Gradus implements relu, gelu, gelu_new and gelu_pytorch_tanh");
}

// In these three, the first number after a key is what Hugging Face assumes when it is absent.

void describe_gpt2(const SettingsFile& file, Pretrained& loaded) {
  file.require("architectures", nlohmann::json::array({"GPT2LMHeadModel"}));
  file.require("scale_attn_weights", true);
  file.require("scale_attn_by_inverse_layer_idx", false);
  ModelConfig& config = loaded.config;
  config =
      gpt_config(file.whole_number("vocab_size", 50257, 1), file.whole_number("n_embd", 768, 1),
                 file.whole_number("n_head", 12, 1), file.whole_number("n_layer", 12, 1));
  config.d_ff = file.whole_number("n_inner", config.d_ff, 1);
  config.dropout = file.number("resid_pdrop", 0.1);
  config.activation = activation_in(file, "activation_function", "gelu_new");
  config.norm_epsilon = file.number("layer_norm_epsilon", 1e-5);
  loaded.context_length = file.whole_number("n_positions", 1024, 1);
}

void describe_bert(const SettingsFile& file, Pretrained& loaded) {
  file.require("architectures", nlohmann::json::array({"BertForMaskedLM"}));
  file.require("position_embedding_type", "absolute");
  file.require("is_decoder", false);
  ModelConfig& config = loaded.config;
  config = bert_config(file.whole_number("vocab_size", 30522, 1),
                       file.whole_number("hidden_size", 768, 1),
                       file.whole_number("num_attention_heads", 12, 1),
                       file.whole_number("num_hidden_layers", 12, 1));
  config.d_ff = file.whole_number("intermediate_size", 3072, 1);
  config.dropout = file.number("hidden_dropout_prob", 0.1);
  config.activation = activation_in(file, "hidden_act", "gelu");
  config.norm_epsilon = file.number("layer_norm_eps", 1e-12);
  config.padding = file.token("pad_token_id", 0, config.vocabulary);
  loaded.context_length = file.whole_number("max_position_embeddings", 512, 1);
}

void describe_bart(const SettingsFile& file, Pretrained& loaded) {
  file.require("architectures", nlohmann::json::array({"BartForConditionalGeneration"}));
  file.require("scale_embedding", false);
  file.require("normalize_before", false);
  file.require("add_final_layer_norm", false);
  ModelConfig& config = loaded.config;
  config = {.vocabulary = file.whole_number("vocab_size", 50265, 1),
            .d_model = file.whole_number("d_model", 1024, 1),
            .heads = file.whole_number("encoder_attention_heads", 16, 1),
            .d_ff = file.whole_number("encoder_ffn_dim", 4096, 1),
            .encoder_layers = file.whole_number("encoder_layers", 12, 1),
            .decoder_layers = file.whole_number("decoder_layers", 12, 1),
            .dropout = file.number("dropout", 0.1),
            .tie_weights = true,
            .activation = activation_in(file, "activation_function", "gelu")};
  if (file.whole_number("decoder_attention_heads", 16, 1) != config.heads) {
    file.refuse("decoder_attention_heads", "it must equal encoder_attention_heads");
  }
  if (file.whole_number("decoder_ffn_dim", 4096, 1) != config.d_ff) {
    file.refuse("decoder_ffn_dim", "it must equal encoder_ffn_dim");
  }
  config.padding = file.token("pad_token_id", 1, config.vocabulary);
  loaded.context_length = file.whole_number("max_position_embeddings", 1024, 1);
}

Pretrained described_by(const SettingsFile& file) {
  Pretrained loaded;
  loaded.model_type = file.text("model_type", "");
  if (loaded.model_type == "gpt2") {
    describe_gpt2(file, loaded);
  } else if (loaded.model_type == "bert") {
    describe_bert(file, loaded);
  } else if (loaded.model_type == "bart") {
    describe_bart(file, loaded);
  } else {
    file.refuse("model_type", "Gradus loads gpt2, bert and bart");
  }
  file.require("tie_word_embeddings", true);
  file.require("add_cross_attention", false);
  file.require("pruned_heads", nlohmann::json::object());
  file.require("quantization_config", nullptr);
  file.require("auto_map", nullptr);  // a model that brings code of its own
  return loaded;
}

// Before building anything: a wrong config.json must not make us ask for more memory than the
// weights could fill.
void check_sizes(const ModelConfig& config, const TensorFile& file) {
  Index bytes = 0;
  for (const auto& [name, entry] : file.entries()) bytes += entry.end - entry.begin;
  const Index layers = config.encoder_layers + config.decoder_layers;
  const Index rows = config.vocabulary + layers * (config.d_model + config.d_ff);
  if (layers > std::ssize(file.entries()) || rows > bytes / config.d_model) {
    fail(file.path(), "is too small for the model that config.json describes");
  }
}

// The start and end tokens matter only for decoding, so `generation` has the last word on them.
void build_model(Pretrained& loaded, const SettingsFile& generation, const TensorFile& weights) {
  const WithoutInitialValues shapes_only;
  const ModelConfig& config = loaded.config;
  const int end = generation.token("eos_token_id", no_token, config.vocabulary);
  if (loaded.model_type == "gpt2") {
    loaded.model = std::make_unique<Gpt>(config, loaded.context_length, end);
  } else if (loaded.model_type == "bert") {
    loaded.model = std::make_unique<Bert>(config, loaded.context_length);
  } else {
    const int start = generation.token("decoder_start_token_id", 2, config.vocabulary);
    auto bart = std::make_unique<Bart>(config, loaded.context_length, start, end);
    if (!weights.entries().contains("final_logits_bias")) bart->output.bias = Tensor();
    loaded.model = std::move(bart);
  }
}

}  // namespace

Pretrained load_pretrained(const std::string& folder, Caller) {
  const SettingsFile config(folder + "/config.json");
  Pretrained loaded = described_by(config);

  const std::string generation_path = folder + "/generation_config.json";
  const bool in_config = !std::filesystem::exists(generation_path);
  const SettingsFile generation = in_config ? config : SettingsFile(generation_path);
  loaded.generation = read_generation_settings(generation, loaded.config.vocabulary, in_config);

  const std::string weights_path = folder + "/model.safetensors";
  if (!std::filesystem::exists(weights_path)) {
    fail(folder, "has no model.safetensors",
         "Gradus reads weights from that one file, not from pytorch_model.bin or from shards");
  }
  const TensorFile weights(weights_path);
  check_sizes(loaded.config, weights);
  build_model(loaded, generation, weights);
  adopt_weights(*loaded.model, loaded.model_type, weights);
  loaded.model->eval();
  return loaded;
}

}  // namespace gradus
