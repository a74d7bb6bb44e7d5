// Curves and bars in the terminal: a loss going down, a distribution over tokens.
// Both return text, to be printed with fmt::print("{}", ...). For matrices, see heat_map.hpp.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograd/inspect/terminal.hpp"

namespace gradus {

struct Curve {
  std::string name{};
  std::vector<double> y{};
  std::vector<double> x{};  // 0, 1, 2, ... if empty
};

struct PlotOptions {
  std::string title{};
  std::string x_label{};
  bool log_y = false;
  int width = 70;  // of the area inside the axes, in characters
  int height = 13;
  bool colour = terminal::use_colour();
};

// plot({{"Adam", adam_losses}, {"plain", plain_losses}}, {.title = "loss", .log_y = true})
// A point that has no place (NaN, infinite, or not positive on a log axis) leaves a gap, and is
// counted under the picture.
std::string plot(const std::vector<Curve>& curves, const PlotOptions& options = {});

struct BarOptions {
  std::string title{};
  std::optional<double> high{};  // leave room for bars up to this value, such as 1
  int width = 40;
  bool colour = terminal::use_colour();
};

// One labelled bar a line, with its value. Negative values point left.
std::string bar_chart(const std::vector<std::string>& labels, const std::vector<double>& values,
                      const BarOptions& options = {});

}  // namespace gradus
