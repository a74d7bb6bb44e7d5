// The header of a safetensors file may come from anyone, so nothing in it is believed unchecked.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "autograd/inspect/terminal.hpp"
#include "nn/files/tensor_file.hpp"

namespace gradus {
namespace {

using Json = nlohmann::json;

constexpr Index largest_number = Index{1} << 48;  // for a size or an offset; no product overflows

// Thrown by the checks below. parse_header() adds the file and the tensor.
struct Problem {
  std::string text;
};

Index bits_of(const std::string& type) {
  static const std::map<std::string, Index> bits = {
      {"F4", 4},          {"F6_E2M3", 6}, {"F6_E3M2", 6}, {"BOOL", 8},    {"U8", 8},
      {"I8", 8},          {"F8_E5M2", 8}, {"F8_E4M3", 8}, {"F8_E8M0", 8}, {"F8_E4M3FNUZ", 8},
      {"F8_E5M2FNUZ", 8}, {"I16", 16},    {"U16", 16},    {"F16", 16},    {"BF16", 16},
      {"I32", 32},        {"U32", 32},    {"F32", 32},    {"F64", 64},    {"I64", 64},
      {"U64", 64},        {"C64", 64}};
  if (!bits.contains(type)) throw Problem{"has the unknown type " + terminal::shorten(type, 20)};
  return bits.at(type);
}

Shape numbers_in(const Json& entry, const std::string& key) {
  if (!entry.contains(key) || !entry[key].is_array()) throw Problem{"has no " + key};
  if (entry[key].size() > max_rank) {
    throw Problem{fmt::format("has more than {} numbers in its {}", max_rank, key)};
  }
  Shape numbers;
  for (const Json& number : entry[key]) {
    if (!number.is_number_unsigned() || number.get<std::uint64_t>() > largest_number) {
      throw Problem{"has an impossible number in its " + key};
    }
    numbers.push_back(number.get<Index>());
  }
  return numbers;
}

TensorEntry entry_from(const Json& entry) {
  if (!entry.contains("dtype") || !entry["dtype"].is_string()) throw Problem{"has no dtype"};
  const std::string type = entry["dtype"];
  const Shape shape = numbers_in(entry, "shape");
  Index span = 1;  // even an empty tensor has strides, which multiply its other sizes
  for (const Index size : shape) {
    if (size > largest_number / span) throw Problem{"is impossibly large"};
    span *= std::max<Index>(size, 1);
  }
  const Shape offsets = numbers_in(entry, "data_offsets");
  const Index bits = shape.count() * bits_of(type);
  if (bits % 8 != 0) throw Problem{"ends in the middle of a byte"};
  const Index bytes = bits / 8;
  if (offsets.rank() != 2 || offsets[1] - offsets[0] != bytes) {
    throw Problem{fmt::format("is {} {}, which is {} bytes, but its data_offsets are {}", type,
                              shape, bytes, offsets)};
  }
  return {type, shape, offsets[0], offsets[1]};
}

Metadata metadata_from(const Json& notes) {
  for (const Json& note : notes) {
    if (!note.is_string()) throw Problem{"may hold only strings"};
  }
  return notes.get<Metadata>();
}

void check_coverage(const TensorFileHeader& header, Index data_bytes, const std::string& path) {
  std::vector<std::pair<Index, Index>> spans;
  for (const auto& [name, entry] : header.entries) spans.emplace_back(entry.begin, entry.end);
  std::sort(spans.begin(), spans.end());
  Index covered = 0;
  for (const auto& [begin, end] : spans) {
    if (begin != covered) fail(path, "its tensors overlap, or leave a gap between them");
    covered = end;
  }
  if (covered == data_bytes) return;
  fail(path, fmt::format("is {}: its header describes {} bytes of numbers, and {} follow it",
                         covered > data_bytes ? "cut short" : "too long", covered, data_bytes));
}

}  // namespace

TensorFileHeader parse_header(std::string_view text, Index data_bytes, const std::string& path) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (!text.starts_with('{')) fail(path, "is not a safetensors file");
  TensorFileHeader header;
  std::set<std::string> names;
  std::string name;

  // Each entry is checked and dropped as soon as it ends, so that no tree of JSON grows.
  const auto on_event = [&](int depth, Json::parse_event_t event, Json& parsed) {
    using Event = Json::parse_event_t;
    if ((event == Event::object_start && depth > 1) || (event == Event::array_start && depth > 2)) {
      throw Problem{"is nested too deeply"};
    }
    if (depth != 1 || event == Event::object_start) return true;
    if (event == Event::key) {
      name = parsed;
      if (!names.insert(name).second) throw Problem{"is listed twice"};
      return true;
    }
    const bool is_metadata = name == "__metadata__";
    if (is_metadata && parsed.is_null()) return false;
    if (event != Event::object_end) throw Problem{"is not described by a JSON object"};
    if (is_metadata) {
      header.metadata = metadata_from(parsed);
    } else {
      header.entries[name] = entry_from(parsed);
    }
    return false;
  };
  try {
    if (Json::parse(text, on_event, false).is_discarded()) fail(path, "its header is not JSON");
  } catch (const Problem& problem) {
    fail(path, fmt::format("{} {}", terminal::shorten(name, 100), problem.text));
  }
  check_coverage(header, data_bytes, path);
  return header;
}

}  // namespace gradus
