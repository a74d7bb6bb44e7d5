// Which networks a model folder can hold, and how large they may be.
#include <map>

#include "cli/folder/model.hpp"
#include "text/terminal.hpp"
#include "transformer/family/bert.hpp"
#include "transformer/family/gpt.hpp"
#include "transformer/family/seq2seq.hpp"
#include "transformer/model.hpp"

namespace gradus {
namespace {

using Builder = std::unique_ptr<SequenceModel> (*)(const ModelDescription&);

template <class Network>
std::unique_ptr<SequenceModel> from_config(const ModelDescription& description) {
  return std::make_unique<Network>(description.config);
}

template <class Network>
std::unique_ptr<SequenceModel> with_context(const ModelDescription& description) {
  return std::make_unique<Network>(description.config, description.context_length);
}

template <RecurrentCell cell, bool attention>
std::unique_ptr<SequenceModel> recurrent(const ModelDescription& description) {
  return std::make_unique<Seq2Seq>(description.config, Seq2SeqOptions{cell, attention});
}

const std::map<std::string, Builder> architectures = {
    {"transformer", from_config<Transformer>},
    {"gpt", with_context<Gpt>},
    {"bert", with_context<Bert>},
    {"lstm", recurrent<RecurrentCell::lstm, true>},
    {"gru", recurrent<RecurrentCell::gru, true>},
    {"lstm-no-attention", recurrent<RecurrentCell::lstm, false>},
    {"gru-no-attention", recurrent<RecurrentCell::gru, false>},
};

void check_within(const char* name, Index value, Index most) {
  if (value >= 0 && value <= most) return;
  fail("model", fmt::format("{} can be from 0 to {}, not {}", name, most, value));
}

}  // namespace

Model make_model(ModelDescription description) {
  check_description(description);
  std::unique_ptr<SequenceModel> network = architectures.at(description.architecture)(description);
  return {std::move(description), std::move(network)};
}

void check_description(const ModelDescription& description) {
  if (!architectures.contains(description.architecture)) {
    fail("model", "unknown architecture " + excerpt(description.architecture));
  }
  if ((description.task == "generate") != (description.architecture == "gpt") ||
      (description.task == "fill") != (description.architecture == "bert")) {
    fail("model", "the task generate goes with the architecture gpt, and fill with bert");
  }
  const ModelConfig& config = checked(description.config);
  check_within("vocabulary", config.vocabulary, 1'000'000);
  check_within("d_model", config.d_model, 8192);
  check_within("heads", config.heads, config.d_model);
  check_within("d_ff", config.d_ff, 65'536);
  check_within("encoder_layers", config.encoder_layers, 100);
  check_within("decoder_layers", config.decoder_layers, 100);
  check_within("padding", config.padding, config.vocabulary - 1);
  check_within("longest_source", description.longest_source, 100'000);
  check_within("longest_target", description.longest_target, 100'000);
  check_within("context_length", description.context_length, max_context_length);
  check_within("the number of parameters", rough_parameter_count(description), 2'000'000'000);
  if (!(config.norm_epsilon > 0 && config.norm_epsilon < 1)) {
    fail("model", fmt::format("norm_epsilon cannot be {}", config.norm_epsilon));
  }
}

// One embedding table, and for each layer four attention matrices and two feed-forward ones.
// A recurrent layer has no feed-forward network, and gates about as large as those four.
Index rough_parameter_count(const ModelDescription& description) {
  const ModelConfig& config = description.config;
  const Index layers = config.encoder_layers + config.decoder_layers;
  const Index d_ff = description.is_recurrent() ? 0 : config.d_ff;
  return config.d_model * (config.vocabulary + layers * (4 * config.d_model + 2 * d_ff));
}

}  // namespace gradus
