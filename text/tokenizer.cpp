#include "text/tokenizer.hpp"

#include <cstdint>
#include <utility>

#include "autograd/error.hpp"
#include "nn/files/whole_file.hpp"
#include "text/terminal.hpp"
#include "text/tokenizer_rules.hpp"
#include "text/unicode.hpp"

namespace gradus {
namespace {

constexpr std::size_t max_tokenizer_file_bytes = std::size_t{64} << 20;

int unknown_id(const TokenizerRules& rules, std::string_view word) {
  if (rules.special.unknown != SpecialTokens::none) return rules.special.unknown;
  std::size_t start = 0;
  const std::uint32_t first = unicode::next(word, start);
  fail("encode",
       rules.word_rule == WordRule::characters
           ? fmt::format("the character {} (U+{:04X}) is not in the vocabulary", excerpt(word),
                         first)
           : fmt::format("the word {} is not in the vocabulary", excerpt(word)),
       "a model knows only what was in the text that it was trained on");
}

// WordPiece takes the longest token that starts the word, then the longest that continues it, and
// so on: "unaffable" is "una", "##ffa", "##ble". If that fails anywhere, the word is unknown.
void encode_word_pieces(const TokenizerRules& rules, std::string_view word, std::vector<int>& ids) {
  int characters = 0;
  for (std::size_t position = 0; position < word.size(); ++characters) {
    unicode::next(word, position);
  }
  const std::size_t size_before = ids.size();
  std::string_view rest = word;
  while (!rest.empty() && characters <= max_word_piece_characters) {
    std::string piece(rest.size() == word.size() ? "" : continues_word);
    std::size_t length = rest.size();
    piece += rest;
    int id = SpecialTokens::none;
    for (; length > 0 && (id = rules.find(piece)) == SpecialTokens::none; --length)
      piece.pop_back();
    if (id == SpecialTokens::none) break;
    ids.push_back(id);
    rest.remove_prefix(length);
  }
  if (rest.empty()) return;
  ids.resize(size_before);
  ids.push_back(unknown_id(rules, word));
}

void encode_word(const TokenizerRules& rules, std::string_view word, std::vector<int>& ids) {
  if (rules.model == WordModel::bpe) {
    rules.bpe.encode(word, ids);
  } else if (rules.model == WordModel::word_piece) {
    encode_word_pieces(rules, word, ids);
  } else {
    const int id = rules.find(word);
    ids.push_back(id != SpecialTokens::none ? id : unknown_id(rules, word));
  }
}

void encode_words(const TokenizerRules& rules, std::string_view text, std::vector<int>& ids) {
  // A thread that finds the cache in use does without it.
  const std::unique_lock has_cache(rules.cache.mutex, std::try_to_lock);
  while (true) {
    const std::string_view word = take_word(text, rules.word_rule);
    if (word.empty()) return;
    if (has_cache && rules.cache.recall(word, ids)) continue;
    const std::size_t start = ids.size();
    encode_word(rules, word, ids);
    if (has_cache) rules.cache.remember(word, std::span(ids).subspan(start));
  }
}

std::string_view without_last_spaces(std::string_view text) {
  std::size_t end = 0;
  for (std::size_t position = 0; position < text.size();) {
    if (!unicode::is_space(unicode::next(text, position))) end = position;
  }
  return text.substr(0, end);
}

// Removes and returns the text up to the first added token, and removes that token too.
std::pair<std::string_view, int> take_until_added(std::string_view& text,
                                                  const std::vector<AddedToken>& added) {
  for (std::size_t at = 0; at < text.size() && !added.empty(); ++at) {
    for (const AddedToken& token : added) {
      if (text[at] != token.spelling[0] || !text.substr(at).starts_with(token.spelling)) continue;
      const std::string_view before = text.substr(0, at);
      text.remove_prefix(at + token.spelling.size());
      return {token.takes_spaces_before ? without_last_spaces(before) : before, token.id};
    }
  }
  return {std::exchange(text, {}), SpecialTokens::none};
}

const std::string& token_of(const TokenizerRules& rules, int id) {
  if (id < 0 || id >= std::ssize(rules.tokens)) {
    fail("decode",
         fmt::format("there is no token {}: ids run from 0 to {}", id, rules.tokens.size() - 1));
  }
  return rules.tokens[id];
}

// What a token adds to the text before it.
std::string text_of(const TokenizerRules& rules, int id) {
  const std::string& token = token_of(rules, id);
  const SpecialTokens& special = rules.special;
  if (id == special.padding || id == special.start || id == special.end) return "";
  if (rules.model == WordModel::word_piece) {
    if (token.starts_with(continues_word)) return token.substr(continues_word.size());
    return token.find_first_of(".,?!") == 0 ? token : ' ' + token;
  }
  const bool stands_for_word = id == special.unknown || id == special.mask;
  return stands_for_word && rules.word_rule != WordRule::characters ? ' ' + token : token;
}

}  // namespace

std::string normalize_text(std::string_view text, Normalizer normalizer) {
  if (!unicode::is_valid(text)) fail("encode", fmt::format("{} is not UTF-8", excerpt(text)));
  if (normalizer == Normalizer::none || text.empty()) return std::string(text);
  if (normalizer == Normalizer::nfc) return unicode::nfc(text);
  if (normalizer == Normalizer::nfc_and_space) return ' ' + unicode::nfc(text);
  return bert_normalize(text, normalizer == Normalizer::bert_uncased);
}

Tokenizer Tokenizer::load(const std::string& path) {
  return from_json(read_file_bytes(path, max_tokenizer_file_bytes), path);
}

Tokenizer Tokenizer::from_json(std::string json, const std::string& path) {
  const auto rules = std::make_shared<TokenizerRules>();
  rules->json = std::move(json);
  read_tokenizer_json(*rules, path);
  Tokenizer tokenizer;
  tokenizer.rules_ = rules;
  return tokenizer;
}

const std::string& Tokenizer::json() const { return rules_->json; }
int Tokenizer::size() const { return static_cast<int>(rules_->tokens.size()); }
const SpecialTokens& Tokenizer::special() const { return rules_->special; }

std::vector<int> Tokenizer::encode(std::string_view text) const {
  std::vector<int> ids;
  ids.reserve(text.size() / 3);
  while (!text.empty()) {
    const auto [raw, raw_added] = take_until_added(text, rules_->added_before_normalizing);
    const std::string normalized = normalize_text(raw, rules_->normalizer);
    for (std::string_view rest = normalized; !rest.empty();) {
      const auto [words, added] = take_until_added(rest, rules_->added_after_normalizing);
      encode_words(*rules_, words, ids);
      if (added != SpecialTokens::none) ids.push_back(added);
    }
    if (raw_added != SpecialTokens::none) ids.push_back(raw_added);
  }
  return ids;
}

std::vector<int> Tokenizer::encode_literally(std::string_view text) const {
  std::vector<int> ids;
  encode_words(*rules_, normalize_text(text, rules_->normalizer), ids);
  return ids;
}

std::vector<int> Tokenizer::add_special_tokens(std::vector<int> ids) const {
  ids.insert(ids.begin(), rules_->prefix.begin(), rules_->prefix.end());
  ids.insert(ids.end(), rules_->suffix.begin(), rules_->suffix.end());
  return ids;
}

std::string Tokenizer::decode(const std::vector<int>& ids) const {
  TextStream stream(*this);
  std::string text;
  for (const int id : ids) text += stream.push(id);
  return text + stream.finish();
}

std::string Tokenizer::label(int id) const {
  std::string label;
  for (const char byte : printable(token_of(*rules_, id))) {
    label += byte == ' ' ? "␣" : std::string(1, byte);
  }
  return label;
}

std::vector<std::string> Tokenizer::labels(const std::vector<int>& ids) const {
  std::vector<std::string> result;
  result.reserve(ids.size());
  for (const int id : ids) result.push_back(label(id));
  return result;
}

TextStream::TextStream(Tokenizer tokenizer, const std::vector<int>& prompt)
    : tokenizer_(std::move(tokenizer)) {
  for (const int id : prompt) push(id);
}

std::string TextStream::push(int id) {
  const TokenizerRules& rules = *tokenizer_.rules_;
  waiting_ += text_of(rules, id);
  if (at_start_ && !waiting_.empty()) {
    at_start_ = false;
    const bool space_is_ours =
        rules.normalizer == Normalizer::nfc_and_space || rules.model == WordModel::word_piece;
    if (space_is_ours && waiting_[0] == ' ') waiting_.erase(0, 1);
  }
  const std::size_t ready = waiting_.size() - unicode::unfinished_bytes(waiting_);
  std::string text = unicode::repair(std::string_view(waiting_).substr(0, ready));
  waiting_.erase(0, ready);
  return text;
}

std::string TextStream::finish() { return unicode::repair(std::exchange(waiting_, {})); }

}  // namespace gradus
