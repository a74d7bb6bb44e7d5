// What a Tokenizer is made of. tokenizer_json.cpp fills this in from a file, and tokenizer.cpp
// follows it. Only text/ includes this header.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "text/bpe.hpp"
#include "text/tokenizer.hpp"
#include "text/word_cache.hpp"
#include "text/words.hpp"

namespace gradus {

enum class Normalizer {
  none,
  nfc,
  nfc_and_space,  // a space in front gives the first word the tokens that it has elsewhere
  bert_cased,
  bert_uncased,
};

// How a word becomes tokens.
enum class WordModel { whole_word, bpe, word_piece };

// A token that text can spell out, such as "[MASK]".
struct AddedToken {
  std::string spelling;
  int id = 0;
  bool takes_spaces_before = false;
};

struct TokenizerRules {
  // The steps of encoding, in order.
  std::vector<AddedToken> added_before_normalizing;  // longest first
  Normalizer normalizer = Normalizer::none;
  std::vector<AddedToken> added_after_normalizing;
  WordRule word_rule = WordRule::gpt2;
  WordModel model = WordModel::bpe;
  BytePairEncoder bpe;
  std::vector<int> prefix;  // for add_special_tokens()
  std::vector<int> suffix;

  std::vector<std::string> tokens;                // the bytes of each id
  std::unordered_map<std::string_view, int> ids;  // its keys point into `tokens`
  SpecialTokens special;
  std::string json;
  mutable WordCache cache;

  int find(std::string_view token) const {
    const auto found = ids.find(token);
    return found == ids.end() ? SpecialTokens::none : found->second;
  }
};

inline constexpr std::size_t max_added_tokens = 1000;

// WordPiece gives up on a longer word, and marks a token that continues a word.
inline constexpr int max_word_piece_characters = 100;
inline constexpr std::string_view continues_word = "##";

// Refuses text that is not UTF-8.
std::string normalize_text(std::string_view text, Normalizer normalizer);

// Both in tokenizer_json.cpp. The first fills in everything from `rules.json`. The second writes
// a tokenizer that we trained, with the tokens in the order of their ids.
void read_tokenizer_json(TokenizerRules& rules, const std::string& path);
std::string write_tokenizer_json(const TokenizerOptions& options,
                                 const std::vector<std::string>& tokens, const MergeList& merges);

}  // namespace gradus
