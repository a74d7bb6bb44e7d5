#include "autograd/inspect/terminal.hpp"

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

#include "autograd/format.hpp"

namespace gradus::terminal {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The C library decodes UTF-8 and knows how wide characters are, but only under a UTF-8 locale.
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

struct Character {
  std::string_view bytes;
  wchar_t code;
  bool valid;  // if not, it is one byte that is not UTF-8, and `code` is that byte
};

// Removes the first character from `text`. Needs a Utf8Locale.
Character take_character(std::string_view& text) {
  std::mbstate_t state{};
  wchar_t code = 0;
  const size_t length = std::mbrtowc(&code, text.data(), text.size(), &state);
  const bool valid = length >= 1 && length <= text.size() && code <= 0x10FFFF;
  const std::string_view bytes = text.substr(0, valid ? length : 1);
  text.remove_prefix(bytes.size());
  return {bytes, valid ? code : static_cast<wchar_t>(static_cast<unsigned char>(bytes[0])), valid};
}

// Control codes, line breaks, and marks that make a terminal draw the line from right to left.
bool is_obeyed(wchar_t code) {
  return code < ' ' || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

std::string spell_out(unsigned code) {
  if (code == '\n') return "\\n";
  if (code == '\r') return "\\r";
  if (code == '\t') return "\\t";
  return code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
}

std::string escaped(std::string_view text, bool keep_layout) {
  const Utf8Locale locale;
  std::string result;
  while (!text.empty()) {
    const auto [bytes, code, valid] = take_character(text);
    const bool kept = !is_obeyed(code) || (keep_layout && (code == '\n' || code == '\t'));
    result += valid && kept ? std::string(bytes) : spell_out(code);
  }
  return result;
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

std::string printable(std::string_view text) { return escaped(text, false); }
std::string printable_lines(std::string_view text) { return escaped(text, true); }

std::string excerpt(std::string_view text, int max_characters) {
  const Utf8Locale locale;
  std::string_view rest = text;
  for (int count = 0; count < max_characters && !rest.empty(); ++count) take_character(rest);
  text.remove_suffix(rest.size());
  return fmt::format("\"{}{}\"", printable(text), rest.empty() ? "" : "…");
}

std::vector<Glyph> glyphs(std::string_view text) {
  const Utf8Locale locale;
  const std::string safe = printable(text);
  std::vector<Glyph> result;
  for (std::string_view rest = safe; !rest.empty();) {
    const Character character = take_character(rest);
    const int columns = wcwidth(character.code);  // -1 for one that is newer than the C library
    if (columns == 0 && !result.empty()) {
      result.back().text += character.bytes;  // an accent joins the letter before it
    } else {
      result.push_back({std::string(character.bytes), columns < 0 ? 1 : columns});
    }
  }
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
