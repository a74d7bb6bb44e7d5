#include "autograd/inspect/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "autograd/error.hpp"

namespace gradus {
namespace {

using namespace terminal;

// Blue, orange, green, pink, yellow, violet: they show on light and dark backgrounds.
constexpr std::array curve_styles = {"38;5;33",  "38;5;208", "38;5;36",
                                     "38;5;205", "38;5;178", "38;5;99"};
constexpr std::array curve_marks = {"•", "o", "+", "x", "#", "~", "=", "%"};
constexpr int tick_width = 9;

// An axis works on the values themselves or, for a log scale, on their logarithms.
struct Axis {
  bool log = false;
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  double transform(double value) const { return log ? std::log10(value) : value; }
  double position(double at) const { return std::clamp((at - low) / (high - low), 0.0, 1.0); }

  void include(double at) {
    low = std::min(low, at);
    high = std::max(high, at);
  }

  // Gives a constant curve some room.
  void open_up() {
    if (high - low > 1e-9 * std::abs(high)) return;
    const double room = low == 0 ? 1 : std::abs(low) / 2;
    high = low + room;
    low -= room;
  }

  // The distance between at most `count` round numbers: 1, 2 or 5 times a power of ten.
  double step(int count) const {
    const double least = (high - low) / (count - 1);
    if (log && high - low >= 1) return std::ceil(least);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1.0, 2.0, 2.5, 5.0}) {
      if (factor * power >= least * (1 - 1e-9)) return factor * power;
    }
    return 10 * power;
  }

  std::vector<double> ticks(int count) const {
    const double gap = step(count);
    const double first = std::ceil((low / gap) - 1e-9);
    const double last = (high / gap) + 0.02;  // an axis that ends at 1499 gets a tick at 1500
    std::vector<double> result;
    for (int i = 0; i < count && first + i <= last; ++i) result.push_back((first + i) * gap);
    return result;
  }

  std::string label(double tick) const {
    return log || tick == 0 ? short_number(log ? std::pow(10, tick) : 0)
                            : fmt::format("{:g}", tick);
  }
};

struct Point {
  double x;
  double y;
  bool has_place() const { return std::isfinite(x) && std::isfinite(y); }
};

// A braille character is 2 dots wide and 4 high, which makes a terminal a small bitmap.
class Canvas {
 public:
  struct Cell {
    unsigned dots = 0;
    size_t curve = 0;  // the last one drawn here
  };

  Canvas(int width, int height) : width_(width), rows_(height, std::vector<Cell>(width)) {}

  // Points run from (0, 0), the middle of the bottom left cell, to (1, 1) at the top right.
  void connect(Point from, Point to, size_t curve) {
    const double across = (2 * width_) - 1;
    const double up = 4 * static_cast<double>(rows_.size() - 1);
    const double length = std::max(std::abs(to.x - from.x) * across, std::abs(to.y - from.y) * up);
    const int steps = static_cast<int>(length) + 1;
    for (int i = 0; i <= steps; ++i) {
      const double part = static_cast<double>(i) / steps;
      const long x = std::lround(std::lerp(from.x, to.x, part) * across);
      const long y = std::lround((1 - std::lerp(from.y, to.y, part)) * up) + 2;
      constexpr std::array<unsigned, 8> bits = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
      Cell& cell = rows_.at(y / 4).at(x / 2);
      cell.dots |= bits.at((y % 4 * 2) + (x % 2));
      cell.curve = curve;
    }
  }

  const std::vector<Cell>& row(int index) const { return rows_.at(index); }

 private:
  int width_;
  std::vector<std::vector<Cell>> rows_;
};

// The UTF-8 of U+2800 + dots.
std::string braille(unsigned dots) {
  return {'\xe2', static_cast<char>(0xa0 + (dots >> 6U)), static_cast<char>(0x80 + (dots & 63U))};
}

// Where colour cannot tell the curves apart, each is drawn with a mark of its own.
struct Pen {
  bool colour;
  bool marks;

  std::string draw(unsigned dots, size_t curve) const {
    if (dots == 0) return " ";
    return styled(marks ? curve_marks.at(curve % curve_marks.size()) : braille(dots),
                  curve_styles.at(curve % curve_styles.size()), colour);
  }
};

std::vector<Point> points_of(const Curve& curve, const Axis& y_axis) {
  if (!curve.x.empty() && curve.x.size() != curve.y.size()) {
    fail("plot", fmt::format("the curve \"{}\" has {} values of x and {} of y",
                             printable(curve.name), curve.x.size(), curve.y.size()));
  }
  std::vector<Point> points;
  points.reserve(curve.y.size());
  for (size_t i = 0; i < curve.y.size(); ++i) {
    const double x = curve.x.empty() ? static_cast<double>(i) : curve.x[i];
    points.push_back({x, y_axis.transform(curve.y[i])});
  }
  return points;
}

void draw_curve(Canvas& canvas, const std::vector<Point>& points, size_t curve, const Axis& x_axis,
                const Axis& y_axis) {
  const auto place = [&](Point at) { return Point{x_axis.position(at.x), y_axis.position(at.y)}; };
  for (size_t i = 0; i < points.size(); ++i) {
    if (!points[i].has_place()) continue;
    const Point from = i > 0 && points[i - 1].has_place() ? points[i - 1] : points[i];
    canvas.connect(place(from), place(points[i]), curve);
  }
}

// The axis line with its ticks, and their numbers below it.
std::string x_axis_lines(const Axis& axis, int columns, const std::string& margin, bool colour) {
  std::string rule;
  std::string numbers;
  for (const double tick : axis.ticks(std::max(2, columns / 10))) {
    const int column = static_cast<int>(std::lround(axis.position(tick) * (columns - 1)));
    const std::string label = axis.label(tick);
    const int gap = column + 1 - (width(label) / 2) - width(numbers);
    if (gap < 1 && !numbers.empty()) continue;
    rule += repeat("─", column - width(rule)) + "┬";
    numbers += repeat(" ", gap) + label;
  }
  rule += repeat("─", columns - width(rule));
  return line(margin + dim("└" + rule, colour)) + line(margin + numbers);
}

std::string legend(const std::vector<Curve>& curves, const Pen& pen, const std::string& margin) {
  std::string lines;
  std::string text = margin;
  int used = width(margin);
  for (size_t i = 0; i < curves.size(); ++i) {
    if (curves[i].name.empty()) continue;
    const std::string name = shorten(curves[i].name, 60);
    if (used + width(name) + 5 > page_width) {
      lines += line(text);
      text = margin;
      used = width(margin);
    }
    text += " " + repeat(pen.draw(0x36, i), 3) + " " + name + "  ";
    used += width(name) + 7;
  }
  return text == margin ? lines : lines + line(text);
}

}  // namespace

std::string plot(const std::vector<Curve>& curves, const PlotOptions& options) {
  Axis x_axis;
  Axis y_axis{options.log_y};
  std::vector<std::vector<Point>> points;
  size_t left_out = 0;
  for (const Curve& curve : curves) {
    for (const Point& point : points.emplace_back(points_of(curve, y_axis))) {
      left_out += point.has_place() ? 0 : 1;
      if (!point.has_place()) continue;
      x_axis.include(point.x);
      y_axis.include(point.y);
    }
  }
  std::string picture = heading(options.title, options.colour);
  const std::string note =
      left_out == 0 ? ""
                    : fmt::format("  {} not drawn: NaN or infinite{}\n",
                                  left_out == 1 ? "1 point" : fmt::format("{} points", left_out),
                                  options.log_y ? ", or not above 0" : "");
  if (x_axis.low > x_axis.high) return picture + "  (nothing to draw)\n" + note;

  const int columns = std::clamp(options.width, 10, page_width - (2 * tick_width) - 2);
  const int rows = std::max(options.height, 3);
  const int tick_count = std::max(3, (rows / 2) + 1);
  x_axis.open_up();
  y_axis.open_up();
  const double step = y_axis.step(tick_count);
  y_axis.low = std::floor(y_axis.low / step) * step;
  y_axis.high = std::ceil(y_axis.high / step) * step;
  if (!std::isfinite(y_axis.high - y_axis.low + x_axis.high - x_axis.low)) {
    fail("plot", fmt::format("cannot draw an axis from {} to {}", y_axis.label(y_axis.low),
                             y_axis.label(y_axis.high)));
  }

  Canvas canvas(columns, rows);
  for (size_t i = 0; i < points.size(); ++i) draw_curve(canvas, points[i], i, x_axis, y_axis);

  std::vector<std::string> labels(rows);
  for (const double tick : y_axis.ticks(tick_count)) {
    labels.at(std::lround((1 - y_axis.position(tick)) * (rows - 1))) = y_axis.label(tick);
  }
  const int label_width = std::min(widest(labels), tick_width + 2) + 2;
  const Pen pen{options.colour, curves.size() > (options.colour ? curve_styles.size() : size_t{1})};
  for (int row = 0; row < rows; ++row) {
    std::string text = fit(labels[row], label_width, Align::right) + " " +
                       dim(labels[row].empty() ? "│" : "┤", options.colour);
    for (const Canvas::Cell& cell : canvas.row(row)) text += pen.draw(cell.dots, cell.curve);
    picture += line(text);
  }
  const std::string margin = repeat(" ", label_width + 1);
  picture += x_axis_lines(x_axis, columns, margin, options.colour);
  if (!options.x_label.empty()) {
    picture += line(margin + fit(options.x_label, columns, Align::centre));
  }
  return picture + legend(curves, pen, margin) + note;
}

std::string bar_chart(const std::vector<std::string>& labels, const std::vector<double>& values,
                      const BarOptions& options) {
  if (labels.size() != values.size()) {
    fail("bar_chart", fmt::format("{} labels for {} values", labels.size(), values.size()));
  }
  double low = 0;
  double high = 0;
  std::vector<std::string> numbers;
  for (const double value : values) {
    numbers.push_back(short_number(value));
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  high = std::max(high, options.high.value_or(0));

  const int label_width = std::min(widest(labels), 44);
  const int number_width = widest(numbers);
  const int room = std::clamp(options.width, 1, page_width - label_width - number_width - 8);
  const double unit = high > low ? room / (high - low) : 0;
  const auto columns_left = [&](double value) {
    return static_cast<int>(std::lround(std::max(0.0, -value) * unit));
  };

  std::string picture = heading(options.title, options.colour);
  for (size_t i = 0; i < values.size(); ++i) {
    const double value = std::isfinite(values[i]) ? values[i] : 0;
    picture +=
        line("  " + fit(labels[i], label_width, Align::right) + "  " +
             fit(numbers[i], number_width, Align::right) + " " +
             repeat(" ", columns_left(low) - columns_left(value)) +
             styled(repeat("█", columns_left(value)), curve_styles[1], options.colour) +
             dim("│", options.colour) + styled(bar(value * unit), curve_styles[0], options.colour));
  }
  return picture;
}

}  // namespace gradus
