// What the command tells its user. Results go to standard output, and all else to standard error.
#pragma once

#include <cstdint>
#include <string>

#include "text/terminal.hpp"

namespace gradus {

// A line on standard error.
void note(const std::string& text);
void warn(const std::string& text);

// To standard output, without waiting for the line to end. Throws if it cannot be written.
void print_now(const std::string& text);

// Thrown to end the program with this status, once all has been said.
struct Exit {
  int status;
};

inline std::string program = "gradus";  // as the user called it, since it may not be on the PATH

std::string with_commas(std::int64_t number);       // 29,000
std::string shell_quoted(const std::string& text);  // for a command that we suggest

}  // namespace gradus
