// Plumbing that lets fmt::print("{}", x) print any of our types that has a to_string(x).
#pragma once

#include <fmt/core.h>

#include <string>

namespace gradus {

struct FormatWithToString {
  static constexpr auto parse(fmt::format_parse_context& spec) { return spec.begin(); }

  template <class T>
  auto format(const T& value, fmt::format_context& output) const {
    return fmt::format_to(output.out(), "{}", to_string(value));
  }
};

}  // namespace gradus
