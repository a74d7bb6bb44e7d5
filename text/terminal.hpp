// Short names for the three functions that every message about a user's text goes through.
#pragma once

#include "autograd/inspect/terminal.hpp"

namespace gradus {

using terminal::excerpt;
using terminal::printable;
using terminal::printable_lines;

}  // namespace gradus
