// TensorFile: an open safetensors file, from which to take one tensor at a time. Opening reads and
// checks only the header, however large the file. For a whole model, safetensors.hpp is simpler.
#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <string>

#include "nn/safetensors.hpp"

namespace gradus {

struct TensorEntry {
  std::string type;  // as the file spells it: "F32", "BF16", "I64", ...
  Shape shape;
  Index begin = 0;  // its bytes, counted from the end of the header
  Index end = 0;
};

struct TensorFileHeader {
  std::map<std::string, TensorEntry> entries;
  Metadata metadata;
};

constexpr Index max_header_bytes = 16 << 20;  // enough for 100,000 tensors

// Refuses a header unless its tensors fill the `data_bytes` after it exactly, without overlap.
TensorFileHeader parse_header(std::string_view text, Index data_bytes, const std::string& path);

class TensorFile {
 public:
  explicit TensorFile(std::string path);

  const std::string& path() const { return path_; }
  const std::map<std::string, TensorEntry>& entries() const { return header_.entries; }
  const Metadata& metadata() const { return header_.metadata; }
  const TensorEntry& entry(const std::string& name) const;  // throws if there is none

  Tensor read(const std::string& name) const;  // a copy, as load_tensors() would give

  // As load_into(), for the part of the file whose names start with `prefix`.
  void read_into(const NamedTensors& tensors, const std::string& prefix = "") const;

  // Like read(), but where the file's bytes can serve as they are, it takes no time: the system
  // fetches each page when it is first used. Writing to the tensor does not change the file. The
  // tensor may outlive this object, but nobody may shorten or rewrite the file while it lives.
  Tensor map(const std::string& name) const;

 private:
  void read_bytes(void* into, Index position, Index count) const;

  std::string path_;
  std::shared_ptr<std::FILE> file_;
  Index data_begin_ = 0;
  TensorFileHeader header_;
};

}  // namespace gradus
