#include "text/vocabulary.hpp"

#include <fmt/core.h>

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

// Older files write a merge as "left right", and newer ones as a list of two.
std::pair<std::string, std::string> merged_bytes(const nlohmann::json& merge) {
  const auto text = [](const nlohmann::json& json) { return json.get<std::string>(); };
  if (merge.is_array()) return {spelled_bytes(text(merge.at(0))), spelled_bytes(text(merge.at(1)))};
  const std::string both = text(merge);
  const std::size_t space = both.find(' ');
  if (space == both.npos) throw Error(fmt::format("{} is not a merge", excerpt(both)));
  return {spelled_bytes(both.substr(0, space)), spelled_bytes(both.substr(space + 1))};
}

}  // namespace

std::string spell_bytes(std::string_view bytes) {
  std::string spelling;
  for (const unsigned char byte : bytes) unicode::append(spelling, alphabet.characters[byte]);
  return spelling;
}

void set_vocabulary(TokenizerRules& rules, const nlohmann::json& vocabulary) {
  const std::size_t size = vocabulary.is_object() ? vocabulary.size() : 0;
  if (size == 0 || size > max_vocabulary_size) {
    throw Error(fmt::format("model.vocab has {} tokens, not 1 to {}", size, max_vocabulary_size));
  }
  rules.tokens.reserve(size + max_added_tokens);  // `ids` points into them, so they must not move
  rules.tokens.resize(size);
  rules.ids.reserve(size);
  for (const auto& entry : vocabulary.items()) {
    const std::string& spelling = entry.key();
    const std::size_t id =
        entry.value().is_number_unsigned() ? entry.value().get<std::size_t>() : size;
    if (id >= size || !rules.tokens[id].empty()) {
      throw Error(fmt::format("model.vocab gives {} the id {}, but each of 0 to {} must occur once",
                              excerpt(spelling), excerpt(entry.value().dump()), size - 1));
    }
    rules.tokens[id] = rules.model == WordModel::bpe ? spelled_bytes(spelling) : spelling;
    if (spelling.empty() || !rules.ids.emplace(rules.tokens[id], id).second) {
      throw Error(fmt::format("the token {} is empty or given twice", excerpt(spelling)));
    }
  }
}

void set_merges(TokenizerRules& rules, const nlohmann::json& merges) {
  const auto id_of = [&](const std::string& bytes) {
    const int id = rules.find(bytes);
    if (id == SpecialTokens::none)
      throw Error(fmt::format("model.vocab lacks {}", excerpt(spell_bytes(bytes))));
    return id;
  };
  rules.bpe = BytePairEncoder(merges.size());
  for (int byte = 0; byte < 256; ++byte) rules.bpe.set_byte(byte, id_of({static_cast<char>(byte)}));
  for (const nlohmann::json& merge : merges) {
    const auto [left, right] = merged_bytes(merge);
    if (!rules.bpe.add_merge(id_of(left), id_of(right), id_of(left + right))) {
      throw Error(fmt::format("the merge {} is given twice", excerpt(merge.dump())));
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
