// One of the JSON files in a published model's folder, with errors that name the file and the key.
// Only the loader includes this, since the JSON library is slow to compile.
#pragma once

#include <string>

#include "nn/files/json.hpp"
#include "transformer/family/generation.hpp"

namespace gradus {

class SettingsFile {
 public:
  explicit SettingsFile(const std::string& path);

  const nlohmann::json& all() const { return values_; }
  bool has(const std::string& key) const;  // null counts as absent

  // `usual` is what an absent key means.
  Index whole_number(const std::string& key, Index usual, Index least, Index most = 1 << 30) const;
  double number(const std::string& key, double usual, double least = 0) const;
  bool flag(const std::string& key, bool usual) const;
  std::string text(const std::string& key, const std::string& usual) const;
  int token(const std::string& key, int usual, Index vocabulary) const;

  void require(const std::string& key, const nlohmann::json& supported) const;  // or absent
  [[noreturn]] void refuse(const std::string& key, const std::string& hint = "") const;

 private:
  std::string path_;
  nlohmann::json values_;
};

// From generation_config.json, or from an older folder's config.json, which has other keys too.
GenerationSettings read_generation_settings(const SettingsFile& file, Index vocabulary,
                                            bool has_other_keys);

}  // namespace gradus
