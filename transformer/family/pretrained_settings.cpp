#include "transformer/family/pretrained_settings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "autograd/inspect/terminal.hpp"
#include "nn/files/whole_file.hpp"

namespace gradus {

SettingsFile::SettingsFile(const std::string& path)
    : path_(path), values_(parse_json_object(read_file_bytes(path, 4 << 20), path)) {
  // transformers keeps the end token in a list once it has trained a model further.
  nlohmann::json& ends = values_["eos_token_id"];
  if (ends.is_array() && !ends.empty() && std::equal(ends.begin() + 1, ends.end(), ends.begin())) {
    ends = nlohmann::json(ends[0]);
  }
}

bool SettingsFile::has(const std::string& key) const {
  return values_.contains(key) && !values_[key].is_null();
}

Index SettingsFile::whole_number(const std::string& key, Index usual, Index least,
                                 Index most) const {
  if (!has(key)) return usual;
  const nlohmann::json& value = values_[key];
  if (!value.is_number_integer() || value.get<Index>() < least || value.get<Index>() > most) {
    refuse(key, fmt::format("it must be a whole number from {} to {}", least, most));
  }
  return value.get<Index>();
}

double SettingsFile::number(const std::string& key, double usual, double least) const {
  if (has(key) && !(values_[key].is_number() && values_[key].get<double>() >= least)) {
    refuse(key, fmt::format("it must be a number, and at least {}", least));
  }
  return has(key) ? values_[key].get<double>() : usual;
}

bool SettingsFile::flag(const std::string& key, bool usual) const {
  if (has(key) && !values_[key].is_boolean()) refuse(key, "it must be true or false");
  return has(key) ? values_[key].get<bool>() : usual;
}

std::string SettingsFile::text(const std::string& key, const std::string& usual) const {
  if (has(key) && !values_[key].is_string()) refuse(key, "it must be text in quotes");
  return has(key) ? values_[key].get<std::string>() : usual;
}

int SettingsFile::token(const std::string& key, int usual, Index vocabulary) const {
  return static_cast<int>(whole_number(key, usual, 0, vocabulary - 1));
}

void SettingsFile::require(const std::string& key, const nlohmann::json& supported) const {
  if (has(key) && values_[key] != supported) {
    refuse(key, fmt::format("Gradus implements only {}", supported.dump()));
  }
}

void SettingsFile::refuse(const std::string& key, const std::string& hint) const {
  const std::string value = has(key) ? values_[key].dump() : "null";
  fail(path_,
       fmt::format("{} = {} is not supported", terminal::shorten(key, 60),
                   terminal::shorten(value, 100)),
       hint);
}

namespace {

// Any setting that we would otherwise ignore must have the value that switches it off.
void refuse_other_generation_settings(const SettingsFile& file, bool has_other_keys) {
  const std::map<std::string, nlohmann::json> switched_off = {
      {"repetition_penalty", 1},
      {"encoder_repetition_penalty", 1},
      {"typical_p", 1},
      {"num_beam_groups", 1},
      {"num_return_sequences", 1},
      {"diversity_penalty", 0},
      {"epsilon_cutoff", 0},
      {"eta_cutoff", 0},
      {"encoder_no_repeat_ngram_size", 0},
      {"renormalize_logits", false},
      {"remove_invalid_values", false},
      {"bad_words_ids", nullptr},
      {"suppress_tokens", nullptr},
      {"begin_suppress_tokens", nullptr},
      {"exponential_decay_length_penalty", nullptr}};
  const std::set<std::string> understood = {"max_length",
                                            "max_new_tokens",
                                            "min_length",
                                            "min_new_tokens",
                                            "no_repeat_ngram_size",
                                            "forced_bos_token_id",
                                            "forced_eos_token_id",
                                            "num_beams",
                                            "length_penalty",
                                            "early_stopping",
                                            "do_sample",
                                            "temperature",
                                            "top_k",
                                            "top_p",
                                            "bos_token_id",
                                            "eos_token_id",
                                            "pad_token_id",
                                            "decoder_start_token_id",
                                            "use_cache",
                                            "output_attentions",
                                            "output_hidden_states",
                                            "output_scores",
                                            "return_dict_in_generate",
                                            "transformers_version",
                                            "_from_model_config"};
  for (const auto& [key, value] : file.all().items()) {
    if (switched_off.contains(key)) {
      file.require(key, switched_off.at(key));
    } else if (!has_other_keys && file.has(key) && !understood.contains(key)) {
      file.refuse(key, "take it out of the file to decode without it");
    }
  }
}

EarlyStopping early_stopping_in(const SettingsFile& file) {
  const std::string key = "early_stopping";
  if (file.has(key) && file.all()[key] == "never") return EarlyStopping::never;
  return file.flag(key, false) ? EarlyStopping::when_full : EarlyStopping::when_behind;
}

}  // namespace

GenerationSettings read_generation_settings(const SettingsFile& file, Index vocabulary,
                                            bool has_other_keys) {
  refuse_other_generation_settings(file, has_other_keys);
  return {
      .max_length = file.has("max_new_tokens") ? 0 : file.whole_number("max_length", 0, 2),
      .max_new_tokens = file.whole_number("max_new_tokens", GenerationSettings().max_new_tokens, 1),
      .min_length = file.has("min_new_tokens") ? 0 : file.whole_number("min_length", 0, 0),
      .min_new_tokens = file.whole_number("min_new_tokens", 0, 0),
      .no_repeat_ngram_size = file.whole_number("no_repeat_ngram_size", 0, 0),
      .forced_bos_token_id = file.token("forced_bos_token_id", no_token, vocabulary),
      .forced_eos_token_id = file.token("forced_eos_token_id", no_token, vocabulary),
      .num_beams = file.whole_number("num_beams", 1, 1),
      .length_penalty = file.number("length_penalty", 1, -100),
      .early_stopping = early_stopping_in(file),
      .do_sample = file.flag("do_sample", false),
      .sampling = {.temperature = file.number("temperature", 1),
                   .top_k = file.whole_number("top_k", file.flag("do_sample", false) ? 50 : 0, 0),
                   .top_p = file.number("top_p", 1)}};
}

}  // namespace gradus
