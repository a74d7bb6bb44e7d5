// The few facts about Unicode that the rest of text/ needs. Every string is UTF-8, in which a
// character takes one to four bytes. Read next: files.hpp, tokenizer.hpp.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace gradus::unicode {

// What next() returns for bytes that are not UTF-8.
inline constexpr char32_t invalid = 0xFFFFFFFF;

// The longest run of accents on one letter. Normalising sorts each run, in quadratic time.
inline constexpr int max_combining_marks = 1000;

char32_t next_multibyte(std::string_view text, std::size_t& position);

// Returns the character that starts at text[position], and moves `position` past it.
inline char32_t next(std::string_view text, std::size_t& position) {
  const auto byte = static_cast<unsigned char>(text[position]);
  if (byte >= 0x80) return next_multibyte(text, position);
  ++position;
  return byte;
}

void append(std::string& text, char32_t character);

bool is_ascii(std::string_view text);
bool is_valid(std::string_view text);
bool is_space(char32_t character);

// Replaces whatever is not UTF-8 by U+FFFD, the replacement character.
std::string repair(std::string_view bytes);

// How many bytes at the end begin a character without finishing it: 0 to 3.
std::size_t unfinished_bytes(std::string_view bytes);

// "é" is either one character or an "e" and an accent. NFC picks the first form, NFD the second.
std::string nfc(std::string_view text);
std::string nfd(std::string_view text);

}  // namespace gradus::unicode
