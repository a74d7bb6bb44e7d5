// Parses the JSON files in a model's folder, which may come from anyone. No public header includes
// this one, since the JSON library is slow to compile.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

namespace gradus {

// The library copies, compares and prints by recursion, and has no limit of its own.
inline constexpr int max_json_depth = 32;

// Anything but a JSON object is an error that names `path`.
nlohmann::json parse_json_object(std::string_view text, const std::string& path);

}  // namespace gradus
