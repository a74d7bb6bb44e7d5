// A matrix as a picture in the terminal, with labels and a legend: the way to look at attention.
// Colours at a terminal, shades of grey when piped. For curves and bars, see plot.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "autograd/inspect/terminal.hpp"
#include "autograd/tensor.hpp"

namespace gradus {

struct HeatMapOptions {
  std::string title{};
  std::vector<std::string> rows{};     // a label for each row; 0, 1, 2, ... if empty
  std::vector<std::string> columns{};  // likewise
  bool numbers = false;                // write each value in its cell, if the page is wide enough
  int decimals = 2;
  // The ends of the scale. By default it spans the values and zero, with zero in the middle if
  // there are values of both signs.
  std::optional<double> low{};
  std::optional<double> high{};
  bool colour = terminal::use_colour();
};

// fmt::print("{}", heat_map(weights, {.title = "weights", .rows = {"it", "was"}}));
// Leading axes of size 1 are ignored, and a vector is one row. A matrix too large for the page is
// drawn in blocks, each showing its most extreme value, so that no peak or NaN is lost.
std::string heat_map(const Tensor& matrix, const HeatMapOptions& options = {}, Caller = {});

// The same for plain numbers, row after row.
std::string heat_map(const std::vector<double>& values, int64_t rows, int64_t columns,
                     const HeatMapOptions& options = {});

}  // namespace gradus
