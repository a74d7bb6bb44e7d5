// A Hugging Face folder as a Model. transformer/family/pretrained.hpp does the loading.
#include <future>

#include "cli/folder/model_folder.hpp"
#include "transformer/family/pretrained.hpp"

namespace gradus {

Model load_published_model(const std::string& folder) {
  auto tokenizer = std::async(std::launch::async, Tokenizer::load, folder + "/tokenizer.json");
  Pretrained loaded = load_pretrained(folder);

  Model model;
  const std::string& type = loaded.model_type;
  model.task = type == "gpt2" ? "generate" : type == "bert" ? "fill" : "summarise";
  model.architecture = type == "gpt2" ? "gpt" : type;
  model.config = loaded.config;
  model.context_length = loaded.context_length;
  model.published = loaded.generation;
  model.tokenizer = tokenizer.get();
  model.network = std::move(loaded.model);
  return model;
}

}  // namespace gradus
