#include "cli/tasks/training_options.hpp"

#include <algorithm>

namespace gradus {

Options size_options() {
  return {{"--d-model", "N", "The width of each token's vector"},
          {"--heads", "N", "Attention heads; they must divide --d-model"},
          {"--layers", "N", "Layers in each stack"},
          {"--d-ff", "N", "The width inside the feed-forward network"},
          {"--dropout", "P", "The fraction of values dropped in training, against overfitting"},
          {"--norm", "pre|post", "Normalise before each sublayer, or after it as the paper does"}};
}

ModelConfig chosen_sizes(const Arguments& arguments, ModelConfig defaults) {
  ModelConfig config = defaults;
  config.d_model = arguments.integer("--d-model", defaults.d_model, 1, 8192);
  config.heads = arguments.integer("--heads", defaults.heads, 1, 8192);
  if (config.d_model % config.heads != 0) {
    fail("--heads",
         fmt::format("{} heads do not divide --d-model {}", config.heads, config.d_model));
  }
  config.d_ff =
      arguments.integer("--d-ff", defaults.d_ff * config.d_model / defaults.d_model, 1, 65'536);
  for (Index* layers : {&config.encoder_layers, &config.decoder_layers}) {
    if (*layers > 0) *layers = arguments.integer("--layers", *layers, 1, 100);
  }
  config.dropout = arguments.number("--dropout", defaults.dropout, 0, 0.99);
  if (arguments.has("--norm")) {
    config.pre_norm = arguments.choice("--norm", {"pre", "post"}) == "pre";
  }
  return config;
}

std::string describe_sizes(const ModelDescription& model) {
  const ModelConfig& config = model.config;
  const std::string layers =
      config.encoder_layers > 0 && config.decoder_layers > 0
          ? fmt::format("{}+{}", config.encoder_layers, config.decoder_layers)
          : std::to_string(config.encoder_layers + config.decoder_layers);
  if (model.is_recurrent()) {
    const std::string heads = model.has_attention() ? fmt::format(", heads {}", config.heads) : "";
    return fmt::format("{}: layers {}, d_model {}{}, dropout {}", model.architecture, layers,
                       config.d_model, heads, config.dropout);
  }
  return fmt::format("{}: layers {}, d_model {}, heads {}, d_ff {}, dropout {}, {}-norm",
                     model.architecture, layers, config.d_model, config.heads, config.d_ff,
                     config.dropout, config.pre_norm ? "pre" : "post");
}

Options recipe_options() {
  return {{"--steps", "N", "How many batches to train on"},
          {"--batch-size", "N", "Examples in a batch"},
          {"--learning-rate", "R", "The rate at its peak, after the warm-up"},
          {"--warmup", "N", "Steps over which the rate rises"},
          {"--weight-decay", "W", "How strongly the weights are pulled towards 0"},
          {"--label-smoothing", "P", "The share of each label that is spread over all tokens"},
          {"--seed", "N", "Decides the first weights, the data's order and dropout (default 0)"}};
}

TrainingOptions chosen_recipe(const Arguments& arguments, TrainingOptions defaults) {
  TrainingOptions options = defaults;
  options.steps = arguments.integer("--steps", defaults.steps, 1, 100'000'000);
  options.learning_rate = arguments.number("--learning-rate", defaults.learning_rate, 1e-12, 1e6);
  options.warmup_steps = arguments.integer(
      "--warmup", std::min(defaults.warmup_steps, options.steps / 10), 0, options.steps);
  options.weight_decay = arguments.number("--weight-decay", defaults.weight_decay, 0, 100);
  options.label_smoothing =
      arguments.number("--label-smoothing", defaults.label_smoothing, 0, 0.99);
  options.seed = arguments.seed();
  return options;
}

Index chosen_batch_size(const Arguments& arguments, Index otherwise) {
  return arguments.integer("--batch-size", otherwise, 1, 8192);
}

Option architecture_option() {
  return {"--model", "NAME",
          "transformer (the default), lstm, gru, lstm-no-attention or gru-no-attention"};
}

std::string chosen_architecture(const Arguments& arguments) {
  const ModelDescription model{
      .architecture = arguments.choice(
          "--model", {"transformer", "lstm", "gru", "lstm-no-attention", "gru-no-attention"})};
  const auto refuse = [&](const char* option) {
    if (arguments.has(option)) fail(option, "does not apply to --model " + model.architecture);
  };
  if (model.is_recurrent()) {
    refuse("--d-ff");
    refuse("--norm");
  }
  if (!model.has_attention()) refuse("--heads");
  return model.architecture;
}

Tokenizer chosen_tokenizer(const Arguments& arguments, const std::vector<std::string>& texts,
                           const std::vector<std::string>& kinds, TokenizerOptions defaults) {
  TokenizerOptions options = defaults;
  options.kind = tokenizer_kind(arguments.choice("--tokenizer", kinds));
  if (options.kind == TokenizerKind::characters && arguments.has("--vocabulary")) {
    fail("--vocabulary", "does not apply to --tokenizer characters", "every character is a token");
  }
  options.vocabulary_size = static_cast<int>(
      arguments.integer("--vocabulary", defaults.vocabulary_size, 1, max_vocabulary_size));
  return train_tokenizer(texts, options);
}

Option threads_option() { return {"--threads", "N", "How many cores to use (default: all)"}; }

void use_threads(const Arguments& arguments) {
  set_num_threads(static_cast<int>(arguments.integer("--threads", get_num_threads(), 1, 4096)));
}

}  // namespace gradus
