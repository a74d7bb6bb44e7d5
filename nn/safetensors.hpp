// Saving and loading tensors as safetensors, the format that PyTorch, JAX and Hugging Face read
// too: a JSON list of names, types and shapes, then the raw numbers. The code is in files/.
#pragma once

#include <map>
#include <string>

#include "nn/module.hpp"

namespace gradus {

using Metadata = std::map<std::string, std::string>;  // free-form notes, kept in the file

// An existing file is replaced in one step, so a failed save leaves it as it was.
void save_tensors(const NamedTensors& tensors, const std::string& path,
                  const Metadata& metadata = {});

// Every tensor in the file. float16 and bfloat16 become float32, and whole numbers int32.
NamedTensors load_tensors(const std::string& path);

// Overwrites the numbers in `tensors`. The file must hold exactly these names and shapes;
// otherwise the error names the first tensor that differs, and nothing has changed.
void load_into(const NamedTensors& tensors, const std::string& path);

// The same for a module's parameters. Tied weights are stored once, and stay tied.
void save_weights(const Module& module, const std::string& path);
void load_weights(const Module& module, const std::string& path);

}  // namespace gradus
