// Chooses a vocabulary for some texts. The result is written as tokenizer.json and read back, so
// the tokenizer that trains a model is exactly the one that is saved with it.
#include <algorithm>

#include "autograd/error.hpp"
#include "text/terminal.hpp"
#include "text/tokenizer_rules.hpp"

namespace gradus {
namespace {

using WordCounts = std::map<std::string, std::int64_t>;

WordCounts count_words(const std::vector<std::string>& texts, TokenizerKind kind) {
  const bool by_character = kind == TokenizerKind::characters;
  const Normalizer normalizer = by_character ? Normalizer::nfc : Normalizer::nfc_and_space;
  const WordRule rule = by_character ? WordRule::characters : WordRule::gpt2_with_marks;
  std::unordered_map<std::string, std::int64_t> counts;
  for (const std::string& text : texts) {
    const std::string normalized = normalize_text(text, normalizer);
    for (std::string_view rest = normalized; !rest.empty();) {
      ++counts[std::string(take_word(rest, rule))];
    }
  }
  return {counts.begin(), counts.end()};
}

// No word can spell one of these, since each mixes letters with other signs.
std::vector<std::string> special_tokens(const TokenizerOptions& options) {
  std::vector<std::string> tokens;
  if (options.special_tokens) {
    tokens = {"<pad>", "<s>", "</s>"};
    if (options.kind != TokenizerKind::bpe) tokens.emplace_back("<unk>");
  }
  if (options.mask_token) tokens.emplace_back("[MASK]");
  return tokens;
}

std::vector<std::string> commonest_words(const WordCounts& counts, int limit) {
  std::vector<std::pair<std::string, std::int64_t>> sorted(counts.begin(), counts.end());
  std::sort(sorted.begin(), sorted.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  std::vector<std::string> words;
  for (int i = 0; i < limit && i < std::ssize(sorted); ++i) words.push_back(sorted[i].first);
  return words;
}

}  // namespace

TokenizerKind tokenizer_kind(std::string_view name) {
  if (name == "characters") return TokenizerKind::characters;
  if (name == "words") return TokenizerKind::words;
  if (name == "bpe") return TokenizerKind::bpe;
  fail("tokenizer", fmt::format("there is no kind called {}", excerpt(name)),
       "choose characters, words or bpe");
}

Tokenizer train_tokenizer(const std::vector<std::string>& texts, const TokenizerOptions& options) {
  std::vector<std::string> tokens = special_tokens(options);
  const int reserved = static_cast<int>(tokens.size());
  const int fewest = reserved + (options.kind == TokenizerKind::bpe ? 256 : 1);
  const int size = options.vocabulary_size;
  if (options.kind != TokenizerKind::characters && (size < fewest || size > max_vocabulary_size)) {
    fail("train_tokenizer", fmt::format("cannot make a vocabulary of {} tokens", size),
         fmt::format("choose a size from {} to {}", fewest, max_vocabulary_size));
  }
  const WordCounts counts = count_words(texts, options.kind);
  if (counts.empty()) fail("train_tokenizer", "there is no text to learn from");

  MergeList merges;
  if (options.kind == TokenizerKind::characters) {
    for (const auto& [character, count] : counts) tokens.push_back(character);
  } else if (options.kind == TokenizerKind::words) {
    for (const std::string& word : commonest_words(counts, size - reserved)) tokens.push_back(word);
  } else {
    for (int byte = 0; byte < 256; ++byte) tokens.emplace_back(1, static_cast<char>(byte));
    merges = learn_merges(counts, size - fewest);
    for (const auto& [left, right] : merges) tokens.push_back(left + right);
  }
  return Tokenizer::from_json(write_tokenizer_json(options, tokens, merges));
}

}  // namespace gradus
