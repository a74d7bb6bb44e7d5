#include "cli/console/messages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "autograd/error.hpp"

namespace gradus {

void note(const std::string& text) {
  std::fflush(stdout);  // so that the two keep their order in one file
  std::fputs((printable_lines(text) + "\n").c_str(), stderr);
}

void warn(const std::string& text) { note("warning: " + printable(text)); }

void print_now(const std::string& text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) fail("standard output", "cannot be written");
}

std::string with_commas(std::int64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string shell_quoted(const std::string& text) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("/._-").find(c) != std::string_view::npos;
  };
  if (std::all_of(text.begin(), text.end(), plain)) return text;
  std::string quoted = "'";
  for (const char c : printable(text)) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

}  // namespace gradus
