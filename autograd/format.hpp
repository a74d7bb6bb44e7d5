// Plumbing that lets fmt::print("{}", x) print any of our types that has a to_string(x).
#pragma once

#include <fmt/core.h>
#if FMT_VERSION >= 110000  // fmt::format has moved here; in older versions it only slows the build
#include <fmt/format.h>
#endif

#include <string>

namespace gradus {

struct FormatWithToString {
  static constexpr auto parse(fmt::format_parse_context& spec) { return spec.begin(); }

  template <class T>
  auto format(const T& value, fmt::format_context& output) const {
    return write(to_string(value), output);
  }

  // Not fmt::format_to: with a recent Clang, that does not link against fmt 9's shared library.
  static fmt::format_context::iterator write(const std::string& text, fmt::format_context& output) {
    auto end = output.out();
    for (const char letter : text) *end++ = letter;
    return end;
  }
};

}  // namespace gradus
