// Showing other people's text on a terminal: keeping it from acting as a command.
#pragma once

#include <string>
#include <string_view>

namespace gradus {

// Spells out whatever a terminal would obey and not show: control characters (\n, \x1B), overrides
// of the writing direction (\u202E) and bytes that are not UTF-8 (\xFF). The result is one line.
std::string printable(std::string_view text);

// The same, but line feeds and tabs stay as they are: for text that a model writes.
std::string printable_lines(std::string_view text);

// Printable, in double quotes, and cut with "…" after `max_characters`: for messages.
std::string excerpt(std::string_view text, int max_characters = 60);

}  // namespace gradus
