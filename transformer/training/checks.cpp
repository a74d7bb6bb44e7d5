#include "transformer/training/checks.hpp"

#include <set>

#include "autograd/inspect/graph_picture.hpp"
#include "autograd/inspect/names.hpp"
#include "autograd/inspect/nan_finder.hpp"

namespace gradus {
namespace {

constexpr const char* divergence_advice = "try a lower learning rate, a longer warm-up or pre-norm";

}  // namespace

void check_batch(const SequenceModel& model, const Batch& batch) {
  check_ids("training", batch.labels);
  if (batch.labels.rank() == 0 || batch.size() == 0) fail("training", "the batch is empty");
  for (const Tensor& input : {batch.source, batch.target}) {
    if (input.defined() && input.size(0) != batch.size()) {
      fail("training", fmt::format("the inputs {} and the labels {} are not of the same examples",
                                   input.shape(), batch.labels.shape()));
    }
  }
  const Conventions expected = model.conventions();
  if (batch.has_usual_ids && !expected.has_encoder && batch.source.numel() > 0) {
    fail("training", "the examples have sources, but the model has no encoder to read them",
         "put each source at the front of its target, or use a task of family/text_tasks.hpp");
  }
  if (batch.has_usual_ids && expected.has_encoder && expected != Conventions()) {
    fail("training",
         fmt::format("make_batch() uses 0, 1 and 2 for padding, start and end, but the model uses "
                     "{}, {} and {}",
                     expected.padding, expected.start, expected.end),
         "fill a Batch yourself, with the model's ids and pad(sequences, filler)");
  }
}

std::vector<std::string> unlisted_parameters(const std::vector<Tensor>& listed,
                                             const Tensor& result) {
  if (!result.needs_grad()) return {};
  std::set<const Node*> known;
  for (const Tensor& parameter : listed) known.insert(parameter.node().get());
  std::vector<std::string> problems;
  for (const Node* node : graph_nodes(result)) {
    for (const Edge& edge : node->inputs) {
      const Node* input = edge.source.get();
      if (input == nullptr || !input->is_leaf() || !known.insert(input).second) continue;
      problems.push_back(
          fmt::format("a parameter {} made at {} is not listed, so it will never be trained\n"
                      "it is used by {}; add it, or its layer, to members()",
                      input->shape, input->origin.calls.yours, to_string(node->origin)));
    }
  }
  return problems;
}

void check_all_listed(const Module& model, const Tensor& logits) {
  std::vector<Tensor> listed;
  for (const auto& [name, parameter] : model.named_parameters()) listed.push_back(parameter);
  const std::vector<std::string> problems = unlisted_parameters(listed, logits);
  if (problems.empty()) return;
  const std::size_t line_end = problems[0].find('\n');
  fail("training", problems[0].substr(0, line_end),
       problems[0].substr(line_end + 1) + ", or freeze it with requires_grad(false)");
}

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
