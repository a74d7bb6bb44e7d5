#include "autograd/inspect/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <cwchar>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace gradus::terminal {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The C library knows the width of every character, but tells only under a UTF-8 locale.
// This switches to one, for this thread and this scope alone.
class Utf8Locale {
 public:
  Utf8Locale() {
#ifdef __APPLE__
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "UTF-8", nullptr);
#else
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
#endif
    previous_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(previous_); }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;

 private:
  locale_t previous_;
};

// These have no width, but make a terminal draw the rest of the line from right to left.
bool changes_direction(wchar_t code) {
  return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string spell_out(unsigned code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
}

}  // namespace

bool is_interactive(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb";
}

bool use_colour(std::FILE* stream) {
  return is_interactive(stream) && environment("NO_COLOR").empty();
}

std::string styled(std::string_view text, std::string_view style, bool colour) {
  return colour && !text.empty() ? fmt::format("\x1b[{}m{}\x1b[0m", style, text)
                                 : std::string(text);
}

std::string bold(std::string_view text, bool colour) { return styled(text, "1", colour); }
std::string dim(std::string_view text, bool colour) { return styled(text, "2", colour); }

std::vector<Glyph> glyphs(std::string_view text) {
  const Utf8Locale locale;
  std::vector<Glyph> result;
  while (!text.empty()) {
    std::mbstate_t state{};
    wchar_t code = 0;
    const size_t decoded = std::mbrtowc(&code, text.data(), text.size(), &state);
    const bool valid = decoded >= 1 && decoded <= text.size();
    const std::string_view bytes = text.substr(0, valid ? decoded : 1);
    const int columns = valid && !changes_direction(code) ? wcwidth(code) : -1;
    if (columns < 0) {
      const unsigned shown = valid ? code : static_cast<unsigned char>(bytes[0]);
      for (const char letter : spell_out(shown)) result.push_back({std::string(1, letter), 1});
    } else if (columns == 0 && !result.empty()) {
      result.back().text += bytes;  // an accent joins the letter before it
    } else {
      result.push_back({std::string(bytes), columns});
    }
    text.remove_prefix(bytes.size());
  }
  return result;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const Glyph& glyph : glyphs(text)) result += glyph.text;
  return result;
}

int width(std::string_view text) {
  int columns = 0;
  for (const Glyph& glyph : glyphs(text)) columns += glyph.width;
  return columns;
}

int widest(const std::vector<std::string>& texts) {
  int columns = 0;
  for (const std::string& text : texts) columns = std::max(columns, width(text));
  return columns;
}

std::string shorten(std::string_view text, int columns) {
  if (width(text) <= columns) return printable(text);
  if (columns <= 0) return "";
  std::string result;
  for (const Glyph& glyph : glyphs(text)) {
    columns -= glyph.width;
    if (columns < 1) break;
    result += glyph.text;
  }
  return result + "…";
}

std::string fit(std::string_view text, int columns, Align align) {
  const std::string shown = shorten(text, columns);
  const int spare = columns - width(shown);
  int before = 0;
  if (align == Align::centre) before = spare / 2;
  if (align == Align::right) before = spare;
  return repeat(" ", before) + shown + repeat(" ", spare - before);
}

std::string repeat(std::string_view text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

std::string line(std::string text) {
  text.erase(text.find_last_not_of(' ') + 1);
  return text + "\n";
}

std::string heading(std::string_view title, bool colour) {
  return title.empty() ? "" : line(bold(shorten(title, page_width), colour));
}

std::string short_number(double value) {
  if (std::isnan(value)) return "NaN";
  if (value == 0) return "0";
  const bool whole = std::abs(value) >= 100 && std::abs(value) < 1e7;
  return whole ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

std::string bar(double length) {
  constexpr std::array tips = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const int eighths = length > 0 ? static_cast<int>(std::lround(length * 8)) : 0;
  return repeat("█", eighths / 8) + tips.at(eighths % 8);
}

}  // namespace gradus::terminal
