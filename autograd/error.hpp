// Errors that teach: each says what was asked, with which values, where, and what to try.
// call_site.hpp explains how an error knows your line.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "autograd/format.hpp"

namespace gradus {

struct Error : std::runtime_error {
  explicit Error(const std::string& message) : Error(message, message, "") {}
  Error(const std::string& message, std::string summary, std::string hint)
      : std::runtime_error(message), summary(std::move(summary)), hint(std::move(hint)) {}

  // Parts of what(), for programs whose users have no source line to look at.
  std::string summary;  // "what: problem"
  std::string hint;
};

// Throws an Error that reads "what: problem", then the layer, your file and line, and the hint.
[[noreturn]] void fail(std::string_view what, const std::string& problem,
                       const std::string& hint = "");

}  // namespace gradus
