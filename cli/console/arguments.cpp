#include "cli/console/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "autograd/error.hpp"
#include "text/terminal.hpp"

namespace gradus {

Options operator+(Options first, const Options& second) {
  for (const Option& option : second) {
    const auto same = [&](const Option& other) { return other.name == option.name; };
    if (std::none_of(first.begin(), first.end(), same)) first.push_back(option);
  }
  return first;
}

std::string Arguments::text(const std::string& name, const std::string& otherwise) const {
  return has(name) ? given.at(name) : otherwise;
}

std::int64_t Arguments::integer(const std::string& name, std::int64_t otherwise, std::int64_t least,
                                std::int64_t most) const {
  if (!has(name)) return otherwise;
  const std::string& typed = given.at(name);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(typed.data(), typed.data() + typed.size(), value);
  if (error != std::errc() || *end != '\0' || value < least || value > most) {
    fail(name,
         fmt::format("must be a whole number from {} to {}, not {}", least, most, excerpt(typed)));
  }
  return value;
}

double Arguments::number(const std::string& name, double otherwise, double least,
                         double most) const {
  if (!has(name)) return otherwise;
  const std::string& typed = given.at(name);
  char* end = nullptr;
  const double value = std::strtod(typed.c_str(), &end);
  if (typed.empty() || *end != '\0' || !(value >= least && value <= most)) {
    fail(name, fmt::format("must be a number from {} to {}, not {}", least, most, excerpt(typed)));
  }
  return value;
}

std::string Arguments::choice(const std::string& name,
                              const std::vector<std::string>& choices) const {
  std::string chosen = text(name, choices.front());
  if (std::find(choices.begin(), choices.end(), chosen) == choices.end()) {
    fail(name, fmt::format("must be {}, not {}", fmt::join(choices, " or "), excerpt(chosen)));
  }
  return chosen;
}

}  // namespace gradus
