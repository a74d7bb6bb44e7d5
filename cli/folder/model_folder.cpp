#include "cli/folder/model_folder.hpp"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <future>

#include "autograd/kernels/kernels.hpp"
#include "cli/folder/config_json.hpp"
#include "cli/folder/history.hpp"
#include "nn/files/tensor_file.hpp"
#include "nn/files/whole_file.hpp"
#include "transformer/family/pretrained.hpp"
#include "transformer/training/toy_tasks.hpp"

namespace gradus {
namespace {

namespace fs = std::filesystem;

const char* const config_file = "/config.json";
const char* const weights_file = "/model.safetensors";
const char* const tokenizer_file = "/tokenizer.json";

void check_finite(const NamedTensors& weights, const std::string& path) {
  for (const auto& [name, weight] : weights) {
    if (std::isfinite(kernels::sum_of_squares(weight.array()))) continue;
    fail(path, fmt::format("{} holds numbers that are not finite", name));
  }
}

void check_vocabulary(const ModelDescription& model, const std::string& folder) {
  const bool is_toy = model.task == "copy" || model.task == "reverse";
  if (!model.tokenizer && !is_toy) {
    fail(folder, "there is no tokenizer.json, which every task but copy and reverse needs");
  }
  const Index tokens = model.tokenizer ? model.tokenizer->size() : toy_vocabulary;
  if (tokens == model.config.vocabulary) return;
  fail(folder,
       fmt::format("the model has a vocabulary of {}, but its {} has {} tokens",
                   model.config.vocabulary, model.tokenizer ? "tokenizer" : "task", tokens));
}

// Many tokenizers have the same size, and with the wrong one a model writes nonsense.
std::string vocabulary_fingerprint(const Tokenizer& tokenizer) {
  std::uint64_t hash = 0;
  for (int id = 0; id < tokenizer.size(); ++id) hash = fingerprint(tokenizer.decode({id}), hash);
  return fmt::format("{:016x}", hash);
}

// So that a few bytes of config.json cannot make us allocate gigabytes.
void check_size(const ModelDescription& description, const TensorFile& weights,
                const std::string& folder) {
  Index stored = 0;
  for (const auto& [name, entry] : weights.entries()) stored += entry.shape.count();
  if (rough_parameter_count(description) <= 4 * stored + 1'000'000) return;
  fail(folder,
       fmt::format("config.json describes about {} parameters, but model.safetensors has {}",
                   rough_parameter_count(description), stored));
}

bool has_text(const std::string& path, const std::string& text) {
  return fs::is_regular_file(path) && fs::file_size(path) == text.size() &&
         read_file_bytes(path, text.size()) == text;
}

Model load_published_model(const std::string& folder) {
  auto tokenizer = std::async(std::launch::async, Tokenizer::load, folder + tokenizer_file);
  Pretrained loaded = load_pretrained(folder);
  const std::string& type = loaded.model_type;
  const char* task = type == "gpt2" ? "generate" : type == "bert" ? "fill" : "summarise";
  return {{.task = task,
           .architecture = type == "gpt2" ? "gpt" : type,
           .config = loaded.config,
           .tokenizer = tokenizer.get(),
           .context_length = loaded.context_length,
           .published = loaded.generation},
          std::move(loaded.model)};
}

}  // namespace

Model load_model(const std::string& folder) {
  if (!fs::is_directory(folder)) {
    fail(folder, fs::exists(folder) ? "is a file, and a model is a folder" : "no such folder");
  }
  if (!fs::is_regular_file(folder + config_file)) {
    fail(folder, "holds no model: there is no config.json",
         fs::exists(folder + "/checkpoint.safetensors") ? "finish its training with --resume" : "");
  }
  const std::string config = read_file_bytes(folder + config_file, max_config_bytes);
  if (is_published_config(config, folder + config_file)) return load_published_model(folder);
  ModelDescription description = from_config_json(config, folder + config_file);
  if (fs::is_regular_file(folder + tokenizer_file)) {
    description.tokenizer = Tokenizer::load(folder + tokenizer_file);
  }
  check_vocabulary(description, folder);

  const TensorFile weights(folder + weights_file);
  check_size(description, weights, folder);
  Metadata notes = weights.metadata();
  if (description.tokenizer && notes.contains("vocabulary") &&
      notes["vocabulary"] != vocabulary_fingerprint(*description.tokenizer)) {
    fail(folder, "model.safetensors was trained with another tokenizer than this tokenizer.json");
  }
  description.steps_trained = std::strtoll(notes["steps_trained"].c_str(), nullptr, 10);
  description.finished = notes["finished"] != "false";

  Model model = make_model(std::move(description));
  weights.read_into(model.network->named_parameters());
  check_finite(model.network->named_parameters(), folder + weights_file);
  model.network->eval();
  return model;
}

void save_model(const Module& network, const ModelDescription& description,
                const std::string& folder, SaveOptions options) {
  save_model(network.named_parameters(), description, folder, options);
}

void save_model(const NamedTensors& weights, const ModelDescription& description,
                const std::string& folder, SaveOptions options) {
  if (!options.overwrite && holds_model(folder)) {
    fail(folder, "holds a model already", "pass {.overwrite = true} to replace it");
  }
  if (description.config.attention || description.config.positions) {
    fail(folder, "config.json cannot describe attention or positions of your own",
         "use save_weights() and load_weights()");
  }
  if (description.published) {
    fail(folder, "config.json cannot describe a published model's settings",
         "use save_weights() and load_weights()");
  }
  check_description(description);
  check_vocabulary(description, folder);
  check_finite(weights, folder);
  fs::create_directories(folder);

  Metadata notes = {{"steps_trained", std::to_string(description.steps_trained)},
                    {"finished", description.finished ? "true" : "false"}};
  const std::string config = to_config_json(description);
  const std::optional<Tokenizer>& tokenizer = description.tokenizer;
  if (tokenizer) notes["vocabulary"] = vocabulary_fingerprint(*tokenizer);
  if (has_text(folder + config_file, config) &&
      (tokenizer ? has_text(folder + tokenizer_file, tokenizer->json())
                 : !fs::exists(folder + tokenizer_file))) {
    save_tensors(weights, folder + weights_file, notes);
    fs::remove(history_path(folder));
    return;
  }

  // Several files change. All are on the disk before any old one goes, and config.json is the first
  // to go and the last to come, so nobody can load one model's weights with another's tokenizer.
  const auto staged = [&](const char* file) { return folder + file + ".partial"; };
  save_tensors(weights, staged(weights_file), notes);
  if (tokenizer) write_atomically(staged(tokenizer_file), {tokenizer->json()});
  write_atomically(staged(config_file), {config});
  for (const std::string& old :
       {folder + config_file, folder + tokenizer_file, history_path(folder)}) {
    fs::remove(old);
  }
  for (const char* file : {weights_file, tokenizer_file, config_file}) {
    sync_folder_of(folder + file);
    if (tokenizer || file != tokenizer_file) fs::rename(staged(file), folder + file);
  }
  sync_folder_of(folder + config_file);
}

bool holds_model(const std::string& folder) {
  return fs::exists(folder + config_file) || fs::exists(folder + weights_file) ||
         fs::exists(folder + tokenizer_file);
}

// The FNV-1a hash, with the length mixed in so that "ab", "c" differs from "a", "bc".
std::uint64_t fingerprint(std::string_view text, std::uint64_t so_far) {
  std::uint64_t hash = Random(so_far).fork(text.size()).next();
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100000001b3;
  return hash;
}

}  // namespace gradus
