#include "autograd/context.hpp"

namespace gradus {

constinit thread_local Calls current_calls;
constinit thread_local Context context;

std::string to_string(const SourceLine& place) {
  if (place.file == nullptr) return "an unknown line";
  const std::string_view path = place.file;
  return fmt::format("{}:{}", path.substr(path.find_last_of('/') + 1), place.line);
}

Origin Origin::here(std::string_view op) {
  return {std::string(op), context.layer != nullptr ? *context.layer : nullptr, current_calls};
}

}  // namespace gradus
