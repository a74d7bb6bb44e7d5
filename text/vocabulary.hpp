// From the tokens and merges as tokenizer.json spells them to the tables of a tokenizer, with every
// id checked on the way. For tokenizer_json.cpp, which adds the file's name to any error.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/tokenizer_rules.hpp"

namespace gradus {

using SpelledVocabulary = std::vector<std::pair<std::string, std::uint64_t>>;  // token, id

void set_vocabulary(TokenizerRules& rules, const SpelledVocabulary& vocabulary);
void set_merges(TokenizerRules& rules, const std::vector<std::string>& merges);  // "left right"

// The file does not say which token has which role, but the names are customary.
SpecialTokens find_special_tokens(const TokenizerRules& rules);

// How the file spells a token of byte-level BPE.
std::string spell_bytes(std::string_view bytes);

}  // namespace gradus
