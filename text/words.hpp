// The first step of tokenising: cutting text into words, which no token may reach across.
// Read next: bpe.hpp, which cuts a word into tokens.
#pragma once

#include <string>
#include <string_view>

namespace gradus {

enum class WordRule {
  // Each character is a word.
  characters,
  // A run of letters, of digits or of other signs, with the space before it. Nothing is lost:
  // "I'm 42!" is "I", "'m", " 42", "!".
  gpt2,
  // The same, but combining marks count as letters, or Hindi would break at every vowel.
  gpt2_with_marks,
  // Spaces separate words and vanish, and each punctuation mark is a word.
  bert,
};

// Removes the first word from valid UTF-8 and returns it. It is empty when no word is left.
std::string_view take_word(std::string_view& text, WordRule rule);

// BERT's tidying: control characters go, and spaces surround each Chinese character. An uncased
// model also loses capitals and accents.
std::string bert_normalize(std::string_view text, bool uncased);

}  // namespace gradus
