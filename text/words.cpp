#include "text/words.hpp"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "text/unicode.hpp"

namespace gradus {
namespace {

bool is_in(char32_t character, std::uint32_t categories) {
  return (U_GET_GC_MASK(static_cast<UChar32>(character)) & categories) != 0;
}

// Most characters of most texts, and quicker to test for than to look up.
bool is_a_to_z(char32_t character) { return character >= 'a' && character <= 'z'; }

enum class Kind { letter, digit, space, other };

Kind kind_of(char32_t character, WordRule rule) {
  const std::uint32_t marks = rule == WordRule::gpt2_with_marks ? U_GC_M_MASK : 0;
  if (is_in(character, U_GC_L_MASK | marks)) return Kind::letter;
  if (unicode::is_space(character)) return Kind::space;
  return is_in(character, U_GC_N_MASK) ? Kind::digit : Kind::other;
}

// GPT-2 defines a word by a regular expression, which this follows without backtracking:
//   's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+
std::size_t gpt2_word_length(std::string_view text, WordRule rule) {
  if (text[0] == '\'') {
    for (const std::string_view ending : {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"}) {
      if (text.starts_with(ending)) return ending.size();
    }
  }
  std::size_t last = text[0] == ' ' && text.size() > 1 ? 1 : 0;  // where the last character starts
  std::size_t end = last;
  const Kind kind = kind_of(unicode::next(text, end), rule);
  while (end < text.size()) {
    std::size_t further = end;
    const char32_t character = unicode::next(text, further);
    if ((is_a_to_z(character) ? Kind::letter : kind_of(character, rule)) != kind) {
      // A run of spaces leaves its last one to the word that follows.
      return kind == Kind::space && last > 0 ? last : end;
    }
    last = std::exchange(end, further);
  }
  return end;
}

bool is_bert_punctuation(char32_t character) {
  if (is_a_to_z(character)) return false;
  // In ASCII, symbols such as $ and + count too.
  return is_in(character, character < 0x80 ? U_GC_P_MASK | U_GC_S_MASK : U_GC_P_MASK);
}

std::size_t bert_word_length(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != ' ') {
    std::size_t further = end;
    if (is_bert_punctuation(unicode::next(text, further))) return end == 0 ? further : end;
    end = further;
  }
  return end;
}

bool is_bert_chinese(char32_t character) {
  constexpr std::array<std::pair<char32_t, char32_t>, 7> ranges = {{{0x3400, 0x4DBF},
                                                                    {0x4E00, 0x9FFF},
                                                                    {0xF900, 0xFAFF},
                                                                    {0x20000, 0x2A6DF},
                                                                    {0x2A700, 0x2B81F},
                                                                    {0x2B920, 0x2CEAF},
                                                                    {0x2F800, 0x2FA1F}}};
  return std::any_of(ranges.begin(), ranges.end(), [character](const auto& range) {
    return character >= range.first && character <= range.second;
  });
}

std::string without_capitals_and_accents(std::string_view text) {
  const std::string decomposed = unicode::nfd(text);
  std::string result;
  for (std::size_t position = 0; position < decomposed.size();) {
    const char32_t character = unicode::next(decomposed, position);
    if (is_a_to_z(character)) {
      result += static_cast<char>(character);
    } else if (!is_in(character, U_GC_MN_MASK)) {
      unicode::append(result, u_tolower(static_cast<UChar32>(character)));
    }
  }
  return result;
}

}  // namespace

std::string_view take_word(std::string_view& text, WordRule rule) {
  while (rule == WordRule::bert && text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty()) return {};
  std::size_t length = 0;
  if (rule == WordRule::characters) {
    unicode::next(text, length);
  } else {
    length = rule == WordRule::bert ? bert_word_length(text) : gpt2_word_length(text, rule);
  }
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

std::string bert_normalize(std::string_view text, bool uncased) {
  std::string result;
  for (std::size_t position = 0; position < text.size();) {
    const char32_t character = unicode::next(text, position);
    if (character >= ' ' && character <= '~') {
      result += static_cast<char>(character);
      continue;
    }
    const bool is_layout = character == '\t' || character == '\n' || character == '\r';
    const bool is_control = is_in(character, U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK);
    if ((is_control && !is_layout) || character == U'\uFFFD') continue;
    const bool stands_alone = is_bert_chinese(character);
    if (stands_alone) result += ' ';
    unicode::append(result, unicode::is_space(character) ? U' ' : character);
    if (stands_alone) result += ' ';
  }
  return uncased ? without_capitals_and_accents(result) : result;
}

}  // namespace gradus
