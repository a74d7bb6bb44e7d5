// Any bytes as a safetensors file give tensors that can be read to their ends, or an Error.
// Start it from a folder that holds a small .safetensors file.
#include <cstdint>
#include <cstdlib>

#include "nn/files/tensor_file.hpp"
#include "tests/scratch_folder.hpp"

using namespace gradus;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const ScratchFolder folder;
  try {
    const TensorFile file(folder.write("input", {reinterpret_cast<const char*>(data), size}));
    for (const auto& [name, entry] : file.entries()) {
      if (entry.shape.count() > static_cast<Index>(size)) std::abort();
      if (file.map(name).values().size() != file.read(name).values().size()) std::abort();
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
