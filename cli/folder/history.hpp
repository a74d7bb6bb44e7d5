// History: how a model came to be. `gradus train` keeps it in the folder, as history.safetensors,
// for `gradus explain` to draw.
#pragma once

#include <string>
#include <vector>

#include "nn/files/tensor_file.hpp"
#include "transformer/training/snapshot.hpp"

namespace gradus {

struct History {
  std::vector<double> losses;       // one for each step
  std::vector<Snapshot> snapshots;  // oldest first; only the toy tasks keep them

  NamedTensors tensors() const;  // "losses", and "step.N.NAME" for the snapshots
  static History read(const TensorFile& file, const Module& network);
};

std::string history_path(const std::string& folder);
History load_history(const std::string& folder, const Module& network);  // empty if there is none

// Adds `tensors` to `all`, each with `prefix` before its name.
void append(NamedTensors& all, const std::string& prefix, const NamedTensors& tensors);

}  // namespace gradus
