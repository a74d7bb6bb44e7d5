// Loads GPT-2, BERT or BART from a folder as Hugging Face publishes it. They are the blocks that
// you have read: pretrained.cpp translates their settings, and pretrained_weights.cpp their names.
#pragma once

#include <memory>
#include <string>

#include "transformer/config.hpp"
#include "transformer/family/generation.hpp"

namespace gradus {

struct Pretrained {
  std::string model_type;                // "gpt2", "bert" or "bart"
  std::unique_ptr<SequenceModel> model;  // a Gpt, a Bert or a Bart, in evaluation mode
  ModelConfig config;
  Index context_length = 0;
  GenerationSettings generation;
};

// Reads config.json, model.safetensors and, if it is there, generation_config.json. An architecture
// or a setting that would make our results differ from the makers' is refused by name. The weights
// are mapped from the file where they can be, so do not write into it while the model is in use.
Pretrained load_pretrained(const std::string& folder, Caller = {});

}  // namespace gradus
