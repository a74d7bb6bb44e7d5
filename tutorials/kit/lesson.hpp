// What every lesson uses to talk: sections, prose, tables, pictures, and claims that are checked.
// Nothing here is machine learning. lesson_01_derivatives.cpp shows it in use.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "autograd/autograd.hpp"
#include "autograd/inspect/heat_map.hpp"
#include "autograd/inspect/plot.hpp"

namespace lesson {

// A lesson's first line. It also calls manual_seed(seed()). `./run lesson` lists these titles.
void title(std::string_view text);

// 0, or the environment variable GRADUS_SEED. Whatever is random in a lesson starts from this.
std::uint64_t seed();

// A heading. At a terminal it first waits for Enter, unless GRADUS_PAUSE is "no".
void section(std::string_view heading);

// A picture, or any other finished text, exactly as it is.
void draw(std::string_view picture);

// Pictures side by side, as far as they fit.
void draw_beside(const std::vector<std::string>& pictures);

// Tensors under their names, likewise: show({{"a", a}, {"b", b}}).
void show(const std::vector<std::pair<std::string, gradus::Tensor>>& tensors);

// Whether a claim holds, what was found if it does not, and the line that asked.
struct Evidence {
  Evidence(bool holds, std::string found = "", int line = __builtin_LINE())
      : holds(holds), found(std::move(found)), line(line) {}

  bool holds;
  std::string found;
  int line;
};

// Prefer these to a bare comparison: they can tell the learner what changed. NaN fails them all.
Evidence near(double value, double expected, double tolerance = 1e-4, int line = __builtin_LINE());
Evidence near(const gradus::Tensor& value, const gradus::Tensor& expected, double tolerance = 1e-4,
              int line = __builtin_LINE());
Evidence below(double value, double limit, int line = __builtin_LINE());
Evidence above(double value, double limit, int line = __builtin_LINE());
Evidence operator&&(const Evidence& first, const Evidence& second);

void print_prose(std::string_view text);
void print_table_row(std::string_view text);
void print_claim(const Evidence& evidence, std::string_view text);

// The next three take a format and values, as fmt::print does.

// Prose, usually in a raw string. Paragraphs are refilled to fit the page; a line that is indented
// further than the first, such as a formula, is left as it is.
template <class... Values>
void say(fmt::format_string<const Values&...> text, const Values&... values) {
  print_prose(fmt::format(text, values...));
}

// One line of a table.
template <class... Values>
void table_row(fmt::format_string<const Values&...> text, const Values&... values) {
  print_table_row(fmt::format(text, values...));
}

// A sentence with a tick if it holds, and with a cross and what was found if it does not.
template <class... Values>
void claim(const Evidence& evidence, fmt::format_string<const Values&...> text,
           const Values&... values) {
  print_claim(evidence, fmt::format(text, values...));
}

struct Ending {
  std::string_view read;        // a file of the library, and what to look for in it
  std::string_view breakpoint;  // what to give the debugger's `break`: "gradus::softmax"
  std::string_view look_at;     // and what to do on stopping there
  std::string_view try_this;
};

// main() returns one of these two. A failed claim is an error only if GRADUS_STRICT is set, as it
// is under CTest: a learner who changes a lesson has done nothing wrong.
[[nodiscard]] int finish(const Ending& ending);
[[nodiscard]] int skip(std::string_view reason);  // for a lesson that lacks something it needs

}  // namespace lesson
