// A Model is a network with all that it takes to use it: its task, its sizes and its tokenizer.
// Read model_folder.hpp next, which saves and loads one.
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

// Throws unless a model of this description is within our limits.
void check_description(const ModelDescription& description);
Index rough_parameter_count(const ModelDescription& description);  // without building the model

}  // namespace gradus
