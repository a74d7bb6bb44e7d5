// A model folder holds all that it takes to use a model: config.json, model.safetensors and, for
// text, tokenizer.json. docs/formats.md describes the files. Link gradus::folder.
//
//   save_model(transformer, {.task = "reverse", .config = transformer.config}, "runs/mine");
//   Model model = load_model("runs/mine");
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/folder/model.hpp"

namespace gradus {

// The model comes in evaluation mode. One of ours does not depend on the files afterwards; for a
// Hugging Face folder, see load_pretrained().
Model load_model(const std::string& folder);

struct SaveOptions {
  bool overwrite = false;  // without this, a folder that holds a model already is an error
};
void save_model(const Module& network, const ModelDescription& description,
                const std::string& folder, SaveOptions options = {});
void save_model(const NamedTensors& weights, const ModelDescription& description,
                const std::string& folder, SaveOptions options = {});

bool holds_model(const std::string& folder);  // or any file of one

// A number that changes when the text does. Pass the last result to cover several texts.
std::uint64_t fingerprint(std::string_view text, std::uint64_t so_far = 0);

}  // namespace gradus
