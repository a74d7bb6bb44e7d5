// The `gradus` command is a table of these. commands.cpp has the table, and main.cpp alone knows
// the parser. docs/command.md says what the folders below this one hold.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/console/arguments.hpp"

namespace gradus {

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

}  // namespace gradus
