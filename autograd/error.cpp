#include "autograd/error.hpp"

#include "autograd/context.hpp"

namespace gradus {

void fail(std::string_view what, const std::string& problem, const std::string& hint) {
  // In the backward pass, the place worth looking at is the forward line that made the op.
  const bool in_backward = context.backward_of != nullptr;
  const Origin origin = in_backward ? *context.backward_of : Origin::here(what);

  const std::string summary = fmt::format("{}: {}", what, problem);
  std::string message = summary;
  if (in_backward) message += fmt::format("\n  in   the backward pass of {}", origin.op);
  if (origin.layer && !origin.layer->empty()) message += fmt::format("\n  in   {}", *origin.layer);
  if (const SourceLine& line = origin.calls.yours; line.file != nullptr) {
    message += fmt::format("\n  from {}", line);
  }
  if (!hint.empty()) message += fmt::format("\n  hint: {}", hint);
  throw Error(message, summary, hint);
}

}  // namespace gradus
