// A model folder holds all that it takes to use a model: config.json, model.safetensors and, for
// text, tokenizer.json. docs/formats.md describes the files. Link gradus::folder.
//
//   save_model(transformer, {.task = "reverse", .config = transformer.config}, "runs/mine");
//   Model model = load_model("runs/mine");
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/tokenizer.hpp"
#include "transformer/config.hpp"
#include "transformer/family/generation.hpp"
#include "transformer/sequence_model.hpp"

namespace gradus {

constexpr Index max_context_length = 8192;

// Everything about a model but its weights.
struct ModelDescription {
  std::string task;                          // as in `gradus train TASK`
  std::string architecture = "transformer";  // a name from architectures.cpp
  ModelConfig config;
  std::optional<Tokenizer> tokenizer;  // without one, the tokens are the toy tasks' digits

  // The longest examples in training, in tokens; 0 if not known.
  Index longest_source = 0;
  Index longest_target = 0;

  Index context_length = 0;  // the most tokens that GPT, BERT or BART can read; 0 for other models
  std::optional<GenerationSettings> published;  // set if it came from a Hugging Face folder

  // These two are kept with the weights, since they change with them.
  Index steps_trained = 0;
  bool finished = true;  // false while training goes on, or if it was stopped

  bool is_recurrent() const {
    return architecture.starts_with("lstm") || architecture.starts_with("gru");
  }
  bool has_attention() const { return !architecture.ends_with("-no-attention"); }

  Tokens encode(std::string_view text) const;  // what the model reads when a user types `text`
  Tokens framed(Tokens tokens) const;  // with the special tokens that BERT or BART expects round it
  std::string decode(const Tokens& tokens) const;
  std::string label(int token) const;  // safe to print
  std::vector<std::string> labels(const Tokens& tokens) const;
};

struct Model : ModelDescription {
  std::unique_ptr<SequenceModel> network;
};

// A model with random weights.
Model make_model(ModelDescription description);

// The model comes in evaluation mode, and does not depend on the files afterwards.
Model load_model(const std::string& folder);

// load_model() hands a Hugging Face folder to this. Its weights file must stay as it is meanwhile.
Model load_published_model(const std::string& folder);

struct SaveOptions {
  bool overwrite = false;  // without this, a folder that holds a model already is an error
};
void save_model(const Module& network, const ModelDescription& description,
                const std::string& folder, SaveOptions options = {});
void save_model(const NamedTensors& weights, const ModelDescription& description,
                const std::string& folder, SaveOptions options = {});

bool holds_model(const std::string& folder);  // or any file of one

// Throws unless a model of this description is within our limits.
void check_description(const ModelDescription& description);
Index rough_parameter_count(const ModelDescription& description);  // without building the model

// A number that changes when the text does. Pass the last result to cover several texts.
std::uint64_t fingerprint(std::string_view text, std::uint64_t so_far = 0);

}  // namespace gradus
