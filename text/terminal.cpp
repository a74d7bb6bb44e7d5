#include "text/terminal.hpp"

#include <fmt/core.h>

#include <cstdint>

#include "text/unicode.hpp"

namespace gradus {
namespace {

bool moves_other_text(char32_t character) {
  const bool breaks_line_or_overrides = character >= 0x2028 && character <= 0x202E;
  const bool isolates_direction = character >= 0x2066 && character <= 0x2069;
  return breaks_line_or_overrides || isolates_direction;
}

std::string escape(std::string_view text, bool keep_layout) {
  std::string result;
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    const char32_t character = unicode::next(text, position);
    const std::string_view bytes = text.substr(start, position - start);
    if (character == '\n') {
      result += keep_layout ? "\n" : "\\n";
    } else if (character == '\t') {
      result += keep_layout ? "\t" : "\\t";
    } else if (character == unicode::invalid || character < ' ' || character == 0x7F) {
      for (const unsigned char byte : bytes) result += fmt::format("\\x{:02X}", byte);
    } else if ((character >= 0x80 && character < 0xA0) || moves_other_text(character)) {
      result += fmt::format("\\u{:04X}", static_cast<std::uint32_t>(character));
    } else {
      result += bytes;
    }
  }
  return result;
}

}  // namespace

std::string printable(std::string_view text) { return escape(text, false); }
std::string printable_lines(std::string_view text) { return escape(text, true); }

std::string excerpt(std::string_view text, int max_characters) {
  std::size_t end = 0;
  for (int count = 0; count < max_characters && end < text.size(); ++count) {
    unicode::next(text, end);
  }
  return fmt::format("\"{}{}\"", printable(text.substr(0, end)), end < text.size() ? "…" : "");
}

}  // namespace gradus
