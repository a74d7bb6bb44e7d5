// Recognises a header row, so that pairs.cpp can ask about it and not train on it.
#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <set>
#include <span>

#include "text/table.hpp"

namespace gradus {
namespace {

std::string lower_case(icu::UnicodeString text) {
  std::string result;
  return text.foldCase().toUTF8String(result);
}

// The usual labels, and each language by its codes and names: de, deu, german, deutsch.
std::set<std::string> list_label_words() {
  std::set<std::string> words = {
      "source",   "src",      "target",    "tgt",      "trg",   "input",    "output",
      "text",     "sentence", "sentences", "phrase",   "word",  "words",    "translation",
      "original", "lang",     "language",  "column",   "col",   "question", "answer",
      "prompt",   "response", "reference", "mandarin", "front", "back",     "translated"};
  std::set<std::string> codes;
  int32_t count = 0;
  const icu::Locale* locales = icu::Locale::getAvailableLocales(count);
  for (const icu::Locale& locale : std::span(locales, count)) codes.insert(locale.getLanguage());
  for (const std::string& code : codes) {
    if (code.size() != 2) continue;  // the codes of rarer languages are too often ordinary words
    const icu::Locale language(code.c_str());
    words.insert({code, language.getISO3Language()});
    for (const icu::Locale& reader : {icu::Locale::getEnglish(), language}) {
      icu::UnicodeString name;
      words.insert(lower_case(language.getDisplayLanguage(reader, name)));
    }
  }
  return words;
}

bool is_column_name(std::string_view cell) {
  static const std::set<std::string> label_words = list_label_words();
  const std::string name = lower_case(icu::UnicodeString::fromUTF8(std::string(cell))) + ' ';
  bool has_word = false;
  for (std::size_t start = 0; start < name.size();) {
    const std::size_t end = name.find_first_of(" _-()#:0123456789", start);
    if (end > start && !label_words.contains(name.substr(start, end - start))) return false;
    has_word |= end > start;
    start = end + 1;
  }
  return has_word;
}

}  // namespace

bool are_column_names(std::string_view first, std::string_view second) {
  return first != second && is_column_name(first) && is_column_name(second);
}

}  // namespace gradus
