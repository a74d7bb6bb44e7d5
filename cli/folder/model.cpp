#include "cli/folder/model.hpp"

#include "text/files.hpp"
#include "transformer/training/toy_tasks.hpp"

namespace gradus {

// A translator's source ends with the end token, which shows it where the sentence stops.
Tokens ModelDescription::encode(std::string_view text) const {
  if (!tokenizer) return parse_digits(checked_text(text, "the input"));
  if (task != "translate") return framed(tokenizer->encode(checked_text(text, "the input")));
  Tokens tokens = tokenizer->encode(clean_sentence(text, "the input"));
  if (!tokens.empty()) tokens.push_back(end_token);
  return tokens;
}

Tokens ModelDescription::framed(Tokens tokens) const {
  if (published && tokenizer) return tokenizer->add_special_tokens(std::move(tokens));
  if (task != "fill") return tokens;
  tokens.insert(tokens.begin(), start_token);
  tokens.push_back(end_token);
  return tokens;
}

std::string ModelDescription::decode(const Tokens& tokens) const {
  return tokenizer ? tokenizer->decode(tokens) : format_digits(tokens);
}

std::string ModelDescription::label(int token) const {
  return tokenizer ? tokenizer->label(token) : digit_label(token);
}

std::vector<std::string> ModelDescription::labels(const Tokens& tokens) const {
  std::vector<std::string> all;
  for (const int token : tokens) all.push_back(label(token));
  return all;
}

}  // namespace gradus
