#include "autograd/inspect/heat_map.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "autograd/error.hpp"
#include "autograd/format.hpp"

namespace gradus {
namespace {

using namespace terminal;
using Labels = std::vector<std::string>;

constexpr int max_rows = 64;
constexpr int max_label_width = 16;
constexpr int max_label_height = 10;
constexpr double infinity = std::numeric_limits<double>::infinity();

// Maps a value to a colour (from the 256 that all terminals have) or to a shade.
// Neither palette relies on telling red from green.
struct Scale {
  double low = 0;
  double high = 0;

  bool diverging() const { return low < 0 && high > 0; }

  // Where `value` lies, from 0 to 1.
  double position(double value) const {
    if (high <= low) return 0;
    if (diverging()) return 0.5 + std::clamp(value / (value < 0 ? -low : high), -1.0, 1.0) / 2;
    return std::clamp((value - low) / (high - low), 0.0, 1.0);
  }

  const std::vector<int>& colours() const {
    static const std::vector dark_to_light{235, 53, 90, 126, 162, 168, 203, 209, 215, 221, 229};
    static const std::vector blue_to_red{19, 26, 32, 75, 153, 255, 223, 216, 209, 166, 124};
    return diverging() ? blue_to_red : dark_to_light;
  }

  const Labels& shades() const {
    static const Labels one_sign{"·", "░", "▒", "▓", "█"};
    static const Labels both_signs{"≡", "=", "-", "·", "░", "▒", "█"};
    return diverging() ? both_signs : one_sign;
  }

  template <typename T>
  const T& pick(const std::vector<T>& steps, double value) const {
    return steps.at(std::lround(position(value) * static_cast<double>(steps.size() - 1)));
  }

  // The background for `value`, with black or white text, whichever shows on it.
  std::string style(double value) const {
    const double at = position(value);
    const bool light = diverging() ? at > 0.25 && at < 0.85 : at > 0.45;
    return fmt::format("48;5;{};38;5;{}", pick(colours(), value), light ? 16 : 255);
  }
};

Scale choose_scale(const std::vector<double>& values, const HeatMapOptions& options) {
  Scale scale;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    scale = {std::min(scale.low, value), std::max(scale.high, value)};
  }
  const double reach = std::max(-scale.low, scale.high);
  if (scale.diverging()) scale = {-reach, reach};
  return {options.low.value_or(scale.low), options.high.value_or(scale.high)};
}

// One side of the picture: `count` cells, each covering `block` rows (or columns) of the matrix.
struct Side {
  int64_t block = 1;
  int count = 0;
  Labels labels;  // of each cell's first row or column
};

Side divide(int64_t size, int room, const Labels& labels, const char* name) {
  if (!labels.empty() && std::ssize(labels) != size) {
    fail("heat_map", fmt::format("{} labels for {} {}", labels.size(), size, name));
  }
  Side side;
  side.block = std::max<int64_t>(1, (size + room - 1) / room);
  for (int64_t i = 0; i < size; i += side.block) {
    side.labels.push_back(labels.empty() ? std::to_string(i) : labels[i]);
  }
  side.count = static_cast<int>(side.labels.size());
  return side;
}

// Which value speaks for a block: NaN before all, then the largest; a mask's -inf last.
double prominence(double value) {
  if (std::isnan(value)) return infinity;
  return value == -infinity ? -1 : std::min(std::abs(value), std::numeric_limits<double>::max());
}

std::vector<double> pool(const std::vector<double>& values, int64_t columns, const Side& down,
                         const Side& across) {
  std::vector<double> cells(static_cast<size_t>(down.count) * across.count, -infinity);
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    double& cell = cells[(i / columns / down.block * across.count) + (i % columns / across.block)];
    if (prominence(values[i]) > prominence(cell)) cell = values[i];
  }
  return cells;
}

std::string number_text(double value, int decimals) {
  if (!std::isfinite(value)) return short_number(value);
  return std::abs(value) < 1e6 ? fmt::format("{:.{}f}", value, decimals)
                               : fmt::format("{:.1e}", value);
}

// What stands in a cell for a value that no scale can hold.
std::string symbol(double value, int cell_width) {
  if (cell_width > 4) return short_number(value);
  if (std::isnan(value)) return cell_width > 3 ? "NaN" : "?";
  if (cell_width == 1) return value < 0 ? "x" : "∞";
  return value < 0 ? "-∞" : "+∞";
}

struct Painter {
  Scale scale;
  int cell_width;
  bool numbers;
  const HeatMapOptions& options;

  std::string cell(double value) const {
    const std::string text =
        numbers ? fit(number_text(value, options.decimals), cell_width - 1, Align::right) : "";
    if (!std::isfinite(value)) {
      const std::string shown =
          numbers ? text + " " : fit(symbol(value, cell_width), cell_width, Align::centre);
      return styled(shown, value == -infinity ? "2" : "1;7", options.colour);
    }
    if (options.colour) return styled(fit(text, cell_width), scale.style(value), true);
    const std::string& shade = scale.pick(scale.shades(), value);
    if (numbers) return text + (shade == "·" || value < 0 ? " " : shade);
    return shade == "·" ? fit(shade, cell_width, Align::centre) : repeat(shade, cell_width);
  }

  std::string legend(const std::vector<double>& cells) const {
    std::string ramp;
    if (options.colour) {
      for (const int code : scale.colours()) {
        ramp += styled(" ", fmt::format("48;5;{}", code), true);
      }
    } else {
      for (const std::string& shade : scale.shades()) ramp += repeat(shade, 2);
    }
    std::string text = short_number(scale.low) + " " + ramp + " " + short_number(scale.high);
    for (const double special : {-infinity, infinity, std::nan("")}) {
      const std::string mark = symbol(special, cell_width);
      const bool present = std::any_of(cells.begin(), cells.end(), [&](double value) {
        return !std::isfinite(value) && symbol(value, cell_width) == mark;
      });
      if (present && (mark == "?" || mark == "x")) {
        text += "   " + mark + " is " + short_number(special);
      }
    }
    return text;
  }
};

// Words that are wider than their cells are written downwards, ending just above the column.
Labels labels_downwards(const Labels& labels, int cell_width) {
  std::vector<std::vector<Glyph>> words;
  size_t height = 0;
  for (const std::string& label : labels) {
    std::vector<Glyph>& word = words.emplace_back(glyphs(label));
    if (word.size() > max_label_height) {
      word.resize(max_label_height);
      word.back().text = "⋮";
    }
    height = std::max(height, word.size());
  }
  Labels lines(height);
  for (const std::vector<Glyph>& word : words) {
    const size_t start = height - word.size();
    for (size_t i = 0; i < height; ++i) {
      lines[i] += fit(i < start ? "" : word[i - start].text, cell_width, Align::centre);
    }
  }
  return lines;
}

// Like a ruler: only every few columns has its label.
std::string labels_at_intervals(const Labels& labels, int cell_width) {
  const int label_width = std::min(widest(labels), max_label_width);
  const int count = static_cast<int>(labels.size());
  int every = 2;
  while (every * cell_width <= label_width) every *= 2;
  std::string text;
  for (int i = 0; i < count && (count - i) * cell_width >= width(labels[i]); i += every) {
    text += fit(shorten(labels[i], label_width), std::min(every, count - i) * cell_width);
  }
  return text;
}

Labels column_header(const Labels& labels, bool are_words, const Painter& painter) {
  const int cell_width = painter.cell_width;
  if (widest(labels) >= cell_width) {
    if (are_words && cell_width > 1) return labels_downwards(labels, cell_width);
    return {labels_at_intervals(labels, cell_width)};
  }
  std::string text;
  for (const std::string& label : labels) {
    text += painter.numbers ? fit(label, cell_width - 1, Align::right) + " "
                            : fit(label, cell_width, Align::centre);
  }
  return {text};
}

}  // namespace

std::string heat_map(const Tensor& matrix, const HeatMapOptions& options, Caller) {
  const Index rows = matrix.rank() >= 2 ? matrix.size(-2) : 1;
  const Index columns = matrix.rank() >= 1 ? matrix.size(-1) : 1;
  if (rows * columns != matrix.numel()) {
    fail("heat_map", fmt::format("can draw one matrix, but the tensor is {}", matrix.shape()),
         "pick one with select(x, axis, position)");
  }
  return heat_map(matrix.values(), rows, columns, options);
}

std::string heat_map(const std::vector<double>& values, int64_t rows, int64_t columns,
                     const HeatMapOptions& options) {
  if (rows < 0 || columns < 0 || rows * columns != std::ssize(values)) {
    fail("heat_map",
         fmt::format("{} values do not fill {} rows of {}", values.size(), rows, columns));
  }
  std::string picture = heading(options.title, options.colour);
  if (values.empty()) return picture + fmt::format("  (empty: {} × {})\n", rows, columns);

  const Side down = divide(rows, max_rows, options.rows, "rows");
  const int label_width = std::min(widest(down.labels), max_label_width);
  const std::string margin = repeat(" ", label_width + 3);
  const int room = page_width - width(margin);
  const Side across = divide(columns, room, options.columns, "columns");
  const std::vector<double> cells = pool(values, columns, down, across);

  // A cell is as wide as its number and its label if the page allows, and about square if not.
  const int widest_cell = room / across.count;
  int number_width = 0;
  for (const double cell : cells) {
    number_width = std::max(number_width, width(number_text(cell, options.decimals)) + 2);
  }
  const bool numbers = options.numbers && number_width <= widest_cell;
  int cell_width = numbers ? number_width : std::min(across.count <= 16 ? 3 : 2, widest_cell);
  const int labelled_width = widest(options.columns) + 1;
  if (labelled_width <= std::min(widest_cell, max_label_width)) {
    cell_width = std::max(cell_width, labelled_width);
  }
  const Painter painter{choose_scale(values, options), cell_width, numbers, options};

  for (const std::string& text : column_header(across.labels, !options.columns.empty(), painter)) {
    picture += line(margin + text);
  }
  for (int row = 0; row < down.count; ++row) {
    std::string text = "  " + fit(down.labels[row], label_width, Align::right) + " ";
    for (int column = 0; column < across.count; ++column) {
      text += painter.cell(cells[(row * across.count) + column]);
    }
    picture += line(text);
  }
  picture += "\n" + line(margin + painter.legend(cells));
  if (down.block > 1 || across.block > 1) {
    const std::string note = fmt::format("{} × {}: a cell shows the most extreme of {} × {} values",
                                         rows, columns, down.block, across.block);
    picture += line(margin + dim(note, options.colour));
  }
  return picture;
}

}  // namespace gradus
