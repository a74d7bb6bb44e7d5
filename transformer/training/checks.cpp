#include "transformer/inspect/divergence.hpp"

#include "autograd/checks.hpp"
#include "autograd/inspect/nan_finder.hpp"

namespace gradus {
namespace {

constexpr const char* divergence_advice = "try a lower learning rate, a longer warm-up or pre-norm";

}  // namespace

void fail_diverged(Index step, const std::function<void()>& passes) {
  const std::string diverged = fmt::format("diverged at step {}", step);
  try {
    const NanFinder finder;
    passes();
  } catch (const Error& found) {
    // The finder's layer and line go into the summary, which is all that some users see.
    const std::string report = found.what();
    const std::string summary =
        fmt::format("training: {}, in {}", diverged, report.substr(0, report.find("\n  hint: ")));
    const std::string hint = found.hint.empty() ? divergence_advice : found.hint;
    throw Error(fmt::format("{}\n  hint: {}", summary, hint), summary, hint);
  }
  fail("training", diverged + ": the loss or the gradient's norm is too large", divergence_advice);
}

void check_weights(const std::vector<Tensor>& parameters, Index step) {
  for (const Tensor& parameter : parameters) {
    const std::string finding = first_non_finite(parameter);
    if (finding.empty()) continue;
    fail("training",
         fmt::format("diverged at step {}: {} holds {}", step, describe(parameter), finding),
         divergence_advice);
  }
}

}  // namespace gradus
