// What every terminal drawing needs: whether to use colour, and text that is safe and lines up.
// The drawings themselves are in heat_map.hpp, plot.hpp and progress_bar.hpp.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace gradus::terminal {

inline constexpr int page_width = 100;  // no drawing is wider than this many columns

// True if `stream` is a terminal that can move its cursor.
bool is_interactive(std::FILE* stream = stdout);

// True if `stream` is interactive and the user has not set NO_COLOR.
bool use_colour(std::FILE* stream = stdout);

// `text` in a style, such as "1" (bold) or "38;5;208" (orange); unchanged if `colour` is false.
std::string styled(std::string_view text, std::string_view style, bool colour = use_colour());
std::string bold(std::string_view text, bool colour = use_colour());
std::string dim(std::string_view text, bool colour = use_colour());

// Spells out control characters, overrides of the writing direction and bytes that are not UTF-8,
// as \n, \x1b or \u202e, so that nobody's text can give orders to the terminal.
std::string printable(std::string_view text);
std::string printable_lines(std::string_view text);  // but line feeds and tabs stay

// Printable, in double quotes, and cut with … after `max_characters`: for messages.
std::string excerpt(std::string_view text, int max_characters = 60);

// A character as the eye sees it: a letter with its accents, 1 column wide, or 2 for Chinese.
struct Glyph {
  std::string text;
  int width;
};

// Makes text printable and splits it. The functions below see text this way too.
std::vector<Glyph> glyphs(std::string_view text);

int width(std::string_view text);
int widest(const std::vector<std::string>& texts);

// At most `columns` wide, ending in … if it had to be cut.
std::string shorten(std::string_view text, int columns);

// Exactly `columns` wide: shortened, or padded with spaces.
enum class Align { left, centre, right };
std::string fit(std::string_view text, int columns, Align align = Align::left);

std::string repeat(std::string_view text, int times);

// `text` without its trailing spaces, and with a newline.
std::string line(std::string text);

// The first line of a drawing, in bold; nothing if `title` is empty.
std::string heading(std::string_view title, bool colour = use_colour());

// Three significant digits, without an exponent where that is shorter: 0.0312, 1500, 2.5e-07.
std::string short_number(double value);

// A bar `length` columns long, to the nearest eighth of a column.
std::string bar(double length);

}  // namespace gradus::terminal
