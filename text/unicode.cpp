#include "text/unicode.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "autograd/error.hpp"

namespace gradus::unicode {
namespace {

void check(UErrorCode status) {
  if (U_FAILURE(status)) fail("normalising text", u_errorName(status));
}

void check_combining_marks(std::string_view text, const icu::Normalizer2& form) {
  int run = 0;
  for (std::size_t position = 0; position < text.size();) {
    const auto character = static_cast<UChar32>(next(text, position));
    run = character < 0x300 || form.hasBoundaryBefore(character) ? 0 : run + 1;
    if (run > max_combining_marks) {
      fail("normalising text",
           fmt::format("one letter carries more than {} accents, the limit", max_combining_marks));
    }
  }
}

std::string normalize(std::string_view text, UNormalization2Mode mode) {
  if (is_ascii(text)) return std::string(text);

  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form = icu::Normalizer2::getInstance(nullptr, "nfc", mode, status);
  check(status);
  check_combining_marks(text, *form);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  form->normalizeUTF8(0, {text.data(), static_cast<int32_t>(text.size())}, sink, nullptr, status);
  check(status);
  return result;
}

}  // namespace

char32_t next_multibyte(std::string_view text, std::size_t& position) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  UChar32 character = 0;
  U8_NEXT(bytes, position, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
  return character < 0 ? invalid : static_cast<char32_t>(character);
}

void append(std::string& text, char32_t character) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, character);
  for (std::size_t i = 0; i < length; ++i) text += bytes[i];
}

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](unsigned char byte) { return byte < 0x80; });
}

bool is_valid(std::string_view text) {
  for (std::size_t position = 0; position < text.size();) {
    if (next(text, position) == invalid) return false;
  }
  return true;
}

bool is_space(char32_t character) { return u_isUWhiteSpace(static_cast<UChar32>(character)); }

std::string repair(std::string_view bytes) {
  std::string text;
  for (std::size_t position = 0; position < bytes.size();) {
    const char32_t character = next(bytes, position);
    append(text, character == invalid ? U'\uFFFD' : character);
  }
  return text;
}

std::size_t unfinished_bytes(std::string_view bytes) {
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::size_t length = bytes.size();
  U8_TRUNCATE_IF_INCOMPLETE(data, std::size_t{0}, length);
  return bytes.size() - length;
}

std::string nfc(std::string_view text) { return normalize(text, UNORM2_COMPOSE); }
std::string nfd(std::string_view text) { return normalize(text, UNORM2_DECOMPOSE); }

}  // namespace gradus::unicode
