#include "autograd/error.hpp"

namespace gradus {

void fail(std::string_view what, const std::string& problem, const std::string& hint) {
  throw Error(std::string(what) + ": " + problem + (hint.empty() ? "" : "\n  hint: " + hint));
}

}  // namespace gradus
