#include "autograd/inspect/print.hpp"

#include <algorithm>
#include <cmath>

namespace gradus {
namespace {

constexpr Index gap = -1;  // stands for the positions that are left out

class Printer {
 public:
  Printer(const Tensor& x, std::optional<int> decimals) : x_(x) {
    collect({});
    choose_style(decimals);
    for (const double value : values_) width_ = std::max(width_, number(value).size());
  }

  std::string print(const Shape& position = {}) const {
    const int axis = position.rank();
    if (axis == x_.rank()) return fmt::format("{:>{}}", number(x_.at(position)), width_);
    const int below = x_.rank() - axis - 1;
    const std::string separator =
        below == 0 ? ", "
                   : "," + std::string(std::min(below, 2), '\n') + std::string(axis + 1, ' ');
    std::string text;
    for (const Index i : shown(axis)) {
      text += text.empty() ? "" : separator;
      text += i == gap ? "..." : print(join(position, {i}));
    }
    return "[" + text + "]";
  }

 private:
  std::vector<Index> shown(int axis) const {
    const Index size = x_.shape()[axis];
    const Index edge = axis >= x_.rank() - 2 ? 4 : 1;
    const bool whole = x_.numel() <= 400 || size <= 2 * edge + 1;
    std::vector<Index> positions;
    for (Index i = 0; i < size; ++i) {
      if (!whole && i == edge) {
        positions.push_back(gap);
        i = size - edge;
      }
      positions.push_back(i);
    }
    return positions;
  }

  void collect(const Shape& position) {
    if (position.rank() == x_.rank()) return values_.push_back(x_.at(position));
    for (const Index i : shown(position.rank())) {
      if (i != gap) collect(join(position, {i}));
    }
  }

  // All numbers share one style, so that their columns line up.
  void choose_style(std::optional<int> decimals) {
    double largest = 0;
    bool whole = true;
    for (const double value : values_) {
      if (!std::isfinite(value)) continue;
      largest = std::max(largest, std::abs(value));
      whole &= value == std::trunc(value);
    }
    scientific_ = !decimals && (largest >= (whole ? 1e10 : 1e6) || (largest > 0 && largest < 1e-3));
    decimals_ = decimals.value_or(whole && !scientific_ ? 0 : 4);
  }

  std::string number(double value) const {
    if (std::isnan(value)) return "nan";
    value += 0.0;  // turns −0 into 0
    return scientific_ ? fmt::format("{:.3e}", value) : fmt::format("{:.{}f}", value, decimals_);
  }

  const Tensor& x_;
  std::vector<double> values_;  // those that are shown
  bool scientific_ = false;
  int decimals_ = 0;
  std::size_t width_ = 0;
};

}  // namespace

std::string to_string(const Tensor& x, std::optional<int> decimals) {
  if (!x.defined()) return "(undefined)";
  if (x.numel() == 0) return fmt::format("[] of shape {}", x.shape());
  return Printer(x, decimals).print();
}

}  // namespace gradus
