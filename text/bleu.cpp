#include "text/bleu.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "autograd/error.hpp"
#include "text/terminal.hpp"
#include "text/unicode.hpp"

namespace gradus {
namespace {

using Text = std::u32string;  // one element for each character

// Python, which sacreBLEU is written in, also splits at four old separator codes.
bool is_space(char32_t c) { return unicode::is_space(c) || (c >= 0x1C && c <= 0x1F); }
bool is_not_digit(char32_t c) { return c < '0' || c > '9'; }
bool is_digit(char32_t c) { return !is_not_digit(c); }
bool is_point(char32_t c) { return c == '.' || c == ','; }
bool is_dash(char32_t c) { return c == '-'; }
bool is_anything(char32_t /*c*/) { return true; }
bool is_symbol(char32_t c) {
  return std::u32string_view(U" !\"#$%&()*+/:;<=>?@[\\]^_`{|}~").find(c) != Text::npos;
}

// The ranges that sacreBLEU's "zh" matches in effect. The first takes in curly quotes and dashes.
bool is_chinese(char32_t c) {
  constexpr std::array<std::pair<char32_t, char32_t>, 13> ranges = {{{0x2001, 0x2A6D},
                                                                     {0x2E80, 0x2FDF},
                                                                     {0x2FF0, 0x303F},
                                                                     {0x3100, 0x312F},
                                                                     {0x31A0, 0x31EF},
                                                                     {0x3200, 0x4DB5},
                                                                     {0x4E00, 0x9FBB},
                                                                     {0xF900, 0xFA2D},
                                                                     {0xFA30, 0xFA6A},
                                                                     {0xFA70, 0xFAD9},
                                                                     {0xFE10, 0xFE1F},
                                                                     {0xFE30, 0xFE4F},
                                                                     {0xFF00, 0xFFEF}}};
  return std::any_of(ranges.begin(), ranges.end(),
                     [c](const auto& range) { return c >= range.first && c <= range.second; });
}

using Test = bool (*)(char32_t);

Text set_apart(const Text& text, Test matches) {
  Text result;
  for (const char32_t c : text) result += matches(c) ? Text{' ', c, ' '} : Text{c};
  return result;
}

// Where `first` is followed by `second`, sets apart the one of the two that is punctuation.
Text set_apart(const Text& text, Test first, Test second) {
  Text result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i + 1 < text.size() && first(text[i]) && second(text[i + 1])) {
      result += first == is_point ? Text{' ', text[i], ' ', text[i + 1]}
                                  : Text{text[i], ' ', text[i + 1], ' '};
      ++i;
    } else {
      result += text[i];
    }
  }
  return result;
}

// "3.5" and "well-known" stay whole; "end." and "3-4" do not.
Text split_punctuation(Text text) {
  text = set_apart(text, is_symbol);
  text = set_apart(text, is_not_digit, is_point);
  text = set_apart(text, is_point, is_not_digit);
  return set_apart(text, is_digit, is_dash);
}

Text replace_all(const Text& text, std::u32string_view from, std::u32string_view to) {
  Text result;
  std::size_t start = 0;
  for (std::size_t at = text.find(from); at != Text::npos; at = text.find(from, start)) {
    result.append(text, start, at - start).append(to);
    start = at + from.size();
  }
  return result.append(text, start);
}

Text remove_markup(Text text) {
  text = replace_all(text, U"<skipped>", U"");
  text = replace_all(text, U"-\n", U"");
  text = replace_all(text, U"&quot;", U"\"");
  text = replace_all(text, U"&amp;", U"&");
  text = replace_all(text, U"&lt;", U"<");
  return replace_all(text, U"&gt;", U">");
}

std::unordered_map<std::string, int> count_runs(const std::vector<std::string>& words,
                                                std::size_t length) {
  std::unordered_map<std::string, int> counts;
  for (std::size_t start = 0; start + length <= words.size(); ++start) {
    std::string run;
    for (std::size_t i = start; i < start + length; ++i) run += words[i] + ' ';
    ++counts[run];
  }
  return counts;
}

}  // namespace

std::vector<std::string> bleu_words(std::string_view sentence, std::string_view tokenize) {
  const std::string valid = unicode::repair(sentence);
  Text text;
  for (std::size_t position = 0; position < valid.size();) text += unicode::next(valid, position);
  while (!text.empty() && is_space(text.back())) text.pop_back();

  if (tokenize == "13a") {
    text = split_punctuation(U' ' + remove_markup(text) + U' ');
  } else if (tokenize == "zh") {
    text.erase(text.begin(), std::find_if_not(text.begin(), text.end(), is_space));
    text = split_punctuation(set_apart(text, is_chinese));
  } else if (tokenize == "char") {
    text = set_apart(text, is_anything);
  } else if (tokenize != "none") {
    fail("BLEU", fmt::format("there is no tokenisation called {}", excerpt(tokenize)),
         "choose none, 13a, zh or char");
  }

  std::vector<std::string> words;
  bool after_space = true;
  for (const char32_t c : text) {
    if (after_space && !is_space(c)) words.emplace_back();
    after_space = is_space(c);
    if (!after_space) unicode::append(words.back(), c);
  }
  return words;
}

// BLEU = brevity penalty · (p₁·p₂·p₃·p₄)^¼, where pₙ is the share of n-word runs that match.
Bleu corpus_bleu(const std::vector<std::string>& translations,
                 const std::vector<std::string>& references, std::string_view tokenize) {
  if (translations.size() != references.size()) {
    fail("BLEU",
         fmt::format("{} translations meet {} references", translations.size(), references.size()));
  }
  Bleu bleu;
  std::array<double, 4> matches{};
  std::array<double, 4> runs{};
  for (std::size_t i = 0; i < translations.size(); ++i) {
    const std::vector<std::string> translation = bleu_words(translations[i], tokenize);
    const std::vector<std::string> reference = bleu_words(references[i], tokenize);
    bleu.translation_length += translation.size();
    bleu.reference_length += reference.size();
    for (std::size_t n = 0; n < 4; ++n) {
      auto in_reference = count_runs(reference, n + 1);
      for (const auto& [run, count] : count_runs(translation, n + 1)) {
        matches[n] += std::min(count, in_reference[run]);  // saying "the" twice earns no more
        runs[n] += count;
      }
    }
  }

  // Precision alone would reward saying little.
  const auto length = static_cast<double>(bleu.translation_length);
  const auto wanted = static_cast<double>(bleu.reference_length);
  if (length < wanted) bleu.brevity_penalty = length > 0 ? std::exp(1 - wanted / length) : 0;
  if (matches[0] == 0) return bleu;

  // A length without any match counts as half a match, the next such length as a quarter.
  double stand_in = 1;
  double product = 1;
  for (std::size_t n = 0; n < 4; ++n) {
    if (matches[n] == 0) stand_in /= 2;
    if (runs[n] > 0) bleu.precisions[n] = 100 * std::max(matches[n], stand_in) / runs[n];
    product *= bleu.precisions[n];
  }
  bleu.score = bleu.brevity_penalty * std::pow(product, 0.25);
  return bleu;
}

}  // namespace gradus
