// config.json: a ModelDescription as text, without its tokenizer. model_folder.cpp uses it.
#pragma once

#include <string>
#include <string_view>

#include "cli/folder/model.hpp"

namespace gradus {

constexpr Index format_version = 1;
constexpr Index max_config_bytes = 1 << 20;

std::string to_config_json(const ModelDescription& description);

// Is it Hugging Face's rather than ours?
bool is_published_config(std::string_view text, const std::string& path);

// A missing, mistyped or unknown field is an error that names it.
ModelDescription from_config_json(std::string_view text, const std::string& path);

}  // namespace gradus
