// The options that a command offers, and what the user typed for them. messages.hpp is the other
// direction.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gradus {

struct Option {
  std::string name;   // "--steps"; or "MODEL", without dashes, for one that goes by its position
  std::string value;  // for --help: "N", "FILE", ...; empty for a switch
  std::string help;
  bool required = false;
};
using Options = std::vector<Option>;
Options operator+(Options first, const Options& second);  // each name once

// What the user typed, by the options' names. A value that cannot be is an error that names it.
struct Arguments {
  std::map<std::string, std::string> given;

  bool has(const std::string& name) const { return given.contains(name); }
  std::string text(const std::string& name, const std::string& otherwise = "") const;
  std::int64_t integer(const std::string& name, std::int64_t otherwise, std::int64_t least,
                       std::int64_t most) const;
  double number(const std::string& name, double otherwise, double least, double most) const;
  std::string choice(const std::string& name,
                     const std::vector<std::string>& choices) const;  // by default, the first
  std::uint64_t seed() const { return integer("--seed", 0, 0, INT64_MAX); }
};

}  // namespace gradus
