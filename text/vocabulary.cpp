#include "text/vocabulary.hpp"

#include "autograd/error.hpp"
#include "text/terminal.hpp"
#include "text/unicode.hpp"

namespace gradus {
namespace {

// JSON holds characters, not bytes, so each byte has a visible character that stands for it: itself
// where it is visible, and otherwise the next one from U+0100. That is why a space reads "Ġ".
struct ByteAlphabet {
  std::array<char32_t, 256> characters{};
  std::array<int, 512> bytes{};

  constexpr ByteAlphabet() {
    bytes.fill(SpecialTokens::none);
    char32_t spare = 0x100;
    for (int byte = 0; byte < 256; ++byte) {
      const bool is_visible = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
      characters[byte] = is_visible ? byte : spare++;
      bytes[characters[byte]] = byte;
    }
  }
};
constexpr ByteAlphabet alphabet;

std::string spelled_bytes(std::string_view spelling) {
  std::string bytes;
  for (std::size_t position = 0; position < spelling.size();) {
    const char32_t character = unicode::next(spelling, position);
    if (character >= alphabet.bytes.size() || alphabet.bytes[character] == SpecialTokens::none) {
      throw Error(fmt::format("the token {} is not spelled in bytes", excerpt(spelling)));
    }
    bytes += static_cast<char>(alphabet.bytes[character]);
  }
  return bytes;
}

}  // namespace

std::string spell_bytes(std::string_view bytes) {
  std::string spelling;
  for (const unsigned char byte : bytes) unicode::append(spelling, alphabet.characters[byte]);
  return spelling;
}

void set_vocabulary(TokenizerRules& rules, const SpelledVocabulary& vocabulary) {
  const std::size_t size = vocabulary.size();
  if (size == 0 || size > max_vocabulary_size) {
    throw Error(fmt::format("model.vocab has {} tokens, not 1 to {}", size, max_vocabulary_size));
  }
  rules.tokens.reserve(size + max_added_tokens);  // `ids` points into them, so they must not move
  rules.tokens.resize(size);
  rules.ids.reserve(size);
  for (const auto& [spelling, id] : vocabulary) {
    if (id >= size || !rules.tokens[id].empty()) {
      throw Error(fmt::format("{} has the id {}, but each of 0 to {} must occur once",
                              excerpt(spelling), id, size - 1));
    }
    rules.tokens[id] = rules.model == WordModel::bpe ? spelled_bytes(spelling) : spelling;
    if (spelling.empty() || !rules.ids.emplace(rules.tokens[id], id).second) {
      throw Error(fmt::format("the token {} is empty or given twice", excerpt(spelling)));
    }
  }
}

void set_merges(TokenizerRules& rules, const std::vector<std::string>& merges) {
  const auto id_of = [&](const std::string& bytes) {
    const int id = rules.find(bytes);
    if (id == SpecialTokens::none)
      throw Error(fmt::format("model.vocab lacks {}", excerpt(spell_bytes(bytes))));
    return id;
  };
  rules.bpe = BytePairEncoder(merges.size());
  for (int byte = 0; byte < 256; ++byte) rules.bpe.set_byte(byte, id_of({static_cast<char>(byte)}));
  for (const std::string_view merge : merges) {
    const std::size_t space = merge.find(' ');
    if (space == merge.npos) throw Error(fmt::format("{} is not a merge", excerpt(merge)));
    const std::string left = spelled_bytes(merge.substr(0, space));
    const std::string right = spelled_bytes(merge.substr(space + 1));
    if (!rules.bpe.add_merge(id_of(left), id_of(right), id_of(left + right))) {
      throw Error(fmt::format("the merge {} is given twice", excerpt(merge)));
    }
  }
}

SpecialTokens find_special_tokens(const TokenizerRules& rules) {
  const auto first_of = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (rules.find(name) != SpecialTokens::none) return rules.find(name);
    }
    return SpecialTokens::none;
  };
  return {.padding = first_of({"[PAD]", "<pad>"}),
          .start = first_of({"[CLS]", "<s>"}),
          .end = first_of({"[SEP]", "</s>", "<|endoftext|>"}),
          .unknown = first_of({"[UNK]", "<unk>"}),
          .mask = first_of({"[MASK]", "<mask>"})};
}

}  // namespace gradus
