#include "autograd/inspect/names.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace gradus {
namespace {

// How many letters must be added, removed or changed to turn a into b.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t changed = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({changed, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

bool name_matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::string layer_name(const LayerPath& layer) { return layer ? *layer : ""; }

std::vector<std::string> enclosing_layers(const std::string& path) {
  std::vector<std::string> layers;
  for (std::size_t end = 1; end <= path.size(); ++end) {
    const bool whole = end == path.size();
    if (whole ||
        (path[end] == '.' && std::isdigit(static_cast<unsigned char>(path[end + 1])) == 0)) {
      layers.push_back(path.substr(0, end));
    }
  }
  return layers;
}

bool lies_in(const std::string& pattern, const Origin& origin) {
  return name_matches(pattern + ".*", layer_name(origin.layer) + '.');
}

std::string closest_name(const std::string& wanted, const std::vector<std::string>& names) {
  std::string closest;
  std::size_t least = std::string::npos;
  for (const std::string& name : names) {
    const std::size_t distance = name.ends_with('.' + wanted) ? 1 : edit_distance(wanted, name);
    if (distance < least) {
      least = distance;
      closest = name;
    }
  }
  return closest;
}

std::string to_string(const Origin& origin) {
  std::string text = origin.op;
  if (origin.layer) text += " in " + *origin.layer;
  if (origin.calls.yours.file != nullptr) text += fmt::format(", from {}", origin.calls.yours);
  return text;
}

}  // namespace gradus
