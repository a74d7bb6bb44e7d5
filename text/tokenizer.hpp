// A tokenizer turns text into the whole numbers that a model reads, and back. Ours and those of
// GPT-2, BART and BERT are all this one class. Read next: tokenizer.cpp, words.hpp, bpe.hpp.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gradus {

struct TokenizerRules;

inline constexpr int max_vocabulary_size = 500'000;

// The ids of tokens that stand for no text, or `none` where a tokenizer has no such token.
struct SpecialTokens {
  static constexpr int none = -1;
  int padding = none;
  int start = none;  // BERT's [CLS]
  int end = none;    // BERT's [SEP], GPT-2's <|endoftext|>
  int unknown = none;
  int mask = none;
};

// Cheap to copy, and safe to use from several threads at once.
class Tokenizer {
 public:
  // Hugging Face's tokenizer.json. A setting that we do not implement is refused by name.
  static Tokenizer load(const std::string& path);
  static Tokenizer from_json(std::string json, const std::string& path = "tokenizer.json");
  const std::string& json() const;

  // The ids of Hugging Face's encode(text, add_special_tokens=False). In text for a tokenizer
  // that we trained, only "[MASK]" is special: "</s>" is four ordinary characters.
  std::vector<int> encode(std::string_view text) const;
  // Here no spelling is special, not even "[MASK]": for text to train on.
  std::vector<int> encode_literally(std::string_view text) const;
  // What a pretrained model expects round its input: [CLS] … [SEP] for BERT, <s> … </s> for BART.
  // For GPT-2 and for the tokenizers that we train, nothing.
  std::vector<int> add_special_tokens(std::vector<int> ids) const;

  // Leaves out padding, start and end. The result is always valid UTF-8.
  std::string decode(const std::vector<int>& ids) const;
  // One token for a person to read, safe to print: "␣the", "##ing", "\n", "\xe7\x8c", "</s>".
  std::string label(int id) const;
  std::vector<std::string> labels(const std::vector<int>& ids) const;

  int size() const;  // ids run from 0 to size() - 1
  const SpecialTokens& special() const;

 private:
  friend class TextStream;
  std::shared_ptr<const TokenizerRules> rules_;
  Tokenizer() = default;
};

// Decodes a token at a time, while a model writes. A token can end in the middle of a character;
// those bytes wait for the next one.
class TextStream {
 public:
  // The text continues `prompt`, which is not itself returned.
  explicit TextStream(Tokenizer tokenizer, const std::vector<int>& prompt = {});
  std::string push(int id);
  std::string finish();  // U+FFFD if a character was left unfinished

 private:
  Tokenizer tokenizer_;
  std::string waiting_;
  bool at_start_ = true;
};

enum class TokenizerKind { characters, words, bpe };

// By name, as on a command line: "characters", "words" or "bpe".
TokenizerKind tokenizer_kind(std::string_view name);

struct TokenizerOptions {
  TokenizerKind kind = TokenizerKind::bpe;
  // At most this many tokens, special ones included. Characters are not limited.
  int vocabulary_size = 8000;
  // <pad>=0, <s>=1 and </s>=2; for characters and words also <unk>=3. Without them, encode()
  // refuses a character or word that it does not know, and names it.
  bool special_tokens = true;
  // [MASK] takes the next id.
  bool mask_token = false;
};

// The same texts, in any order, give the same tokenizer.
Tokenizer train_tokenizer(const std::vector<std::string>& texts,
                          const TokenizerOptions& options = {});

}  // namespace gradus
