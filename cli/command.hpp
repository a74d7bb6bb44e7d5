// The `gradus` command is a table of these. A command lists its options, and reads what the user
// typed from Arguments. commands.cpp has the table, and main.cpp alone knows the parser.
#pragma once

#include <cstdint>
#include <functional>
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

struct Command {
  std::string name;
  std::string summary;
  Options options;
  std::string examples;
  std::function<void(const Arguments&)> run;
  std::vector<Command> subcommands;  // instead of `run`
};

std::vector<Command> commands();
Command explain_command();
Command info_command();

// Thrown to end the program with this status, once all has been said.
struct Exit {
  int status;
};

// A line on standard error, which leaves standard output to the results.
void note(const std::string& text);
void warn(const std::string& text);

inline std::string program = "gradus";  // as the user called it, since it may not be on the PATH

std::string with_commas(std::int64_t number);       // 29,000
std::string shell_quoted(const std::string& text);  // for a command that we suggest

}  // namespace gradus
