#include "nn/safetensors.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "autograd/kernels/kernels.hpp"
#include "nn/files/tensor_file.hpp"
#include "nn/files/whole_file.hpp"

namespace gradus {
namespace {

const char* stored_type(DType dtype) {
  if (dtype == int32) return "I32";
  return dtype == float32 ? "F32" : "F64";
}

}  // namespace

void save_tensors(const NamedTensors& tensors, const std::string& path, const Metadata& metadata) {
  // With the widest elements first, each tensor starts at a multiple of its element's size.
  NamedTensors ordered;
  for (const Index width : {8, 4}) {
    std::copy_if(tensors.begin(), tensors.end(), std::back_inserter(ordered),
                 [&](const auto& entry) { return bytes_of(entry.second.dtype()) == width; });
  }

  nlohmann::json header = nlohmann::json::object();
  if (!metadata.empty()) header["__metadata__"] = metadata;
  std::vector<Array> packed;
  std::vector<std::string_view> pieces(2);  // the header's length and the header come first
  Index end = 0;
  for (const auto& [name, tensor] : ordered) {
    if (header.contains(name) || name == "__metadata__") {
      fail(path, fmt::format("the name {} is taken already", name));
    }
    const Array& array = packed.emplace_back(kernels::contiguous(tensor.array()));
    const Index bytes = tensor.numel() * bytes_of(array.dtype);
    const char* storage = static_cast<const char*>(array.storage->bytes);
    pieces.emplace_back(storage + array.layout.offset * bytes_of(array.dtype), bytes);
    header[name] = {{"dtype", stored_type(array.dtype)},
                    {"shape", std::vector<Index>(array.shape().begin(), array.shape().end())},
                    {"data_offsets", {end, end + bytes}}};
    end += bytes;
  }

  std::string text = header.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();
  pieces[0] = {reinterpret_cast<const char*>(&length), sizeof length};
  pieces[1] = text;
  write_atomically(path, pieces);
}

NamedTensors load_tensors(const std::string& path) {
  const TensorFile file(path);
  NamedTensors tensors;
  for (const auto& [name, entry] : file.entries()) tensors.emplace_back(name, file.read(name));
  return tensors;
}

void load_into(const NamedTensors& tensors, const std::string& path) {
  TensorFile(path).read_into(tensors);
}

void save_weights(const Module& module, const std::string& path) {
  save_tensors(module.named_parameters(), path);
}

void load_weights(const Module& module, const std::string& path) {
  load_into(module.named_parameters(), path);
}

}  // namespace gradus
