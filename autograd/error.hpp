// Errors that teach: each says what was asked, with which values, where, and what to try.
// context.hpp explains how an error knows the layer and your line.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace gradus {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws an Error that reads "what: problem", then the layer, your file and line, and the hint.
[[noreturn]] void fail(std::string_view what, const std::string& problem,
                       const std::string& hint = "");

}  // namespace gradus
