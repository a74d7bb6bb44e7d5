// BLEU (Papineni et al., 2002): how many of a translation's runs of one to four words are also in
// a person's translation. The score equals sacreBLEU's with its default, exponential smoothing.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gradus {

struct Bleu {
  double score = 0;                    // 0 to 100
  std::array<double, 4> precisions{};  // percent, for runs of 1, 2, 3 and 4 words
  double brevity_penalty = 1;
  std::size_t translation_length = 0;  // words
  std::size_t reference_length = 0;
};

// One reference for each translation. `tokenize` says what a word is, by sacreBLEU's names:
//   "none"  whatever stands between spaces, for text that is already tokenised
//   "13a"   punctuation is split off
//   "zh"    and each Chinese character is a word
//   "char"  each character is a word, for Japanese or Thai
Bleu corpus_bleu(const std::vector<std::string>& translations,
                 const std::vector<std::string>& references, std::string_view tokenize = "13a");

// The words that BLEU counts.
std::vector<std::string> bleu_words(std::string_view sentence, std::string_view tokenize);

}  // namespace gradus
