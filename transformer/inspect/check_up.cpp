#include "transformer/inspect/check_up.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "autograd/inspect/nan_finder.hpp"
#include "transformer/training/checks.hpp"

namespace gradus {
namespace {

using Problems = std::vector<std::string>;

Problems parameters_without_gradient(const Module& model, const Tensor& loss) {
  Problems problems;
  std::vector<Tensor> trained;
  for (const Tensor& parameter : model.parameters()) {
    if (parameter.needs_grad()) {
      trained.push_back(parameter);
    } else {
      problems.push_back(parameter.name() + " gets no gradient\n" +
                         "unless you froze it on purpose, call requires_grad() on it");
    }
  }
  if (!loss.needs_grad()) return {"no parameter gets a gradient\nis there a NoGrad or a detach()?"};

  const std::vector<Tensor> grads = gradients(loss, trained);
  for (std::size_t i = 0; i < trained.size(); ++i) {
    const std::string& name = trained[i].name();
    if (const std::string finding = first_non_finite(grads[i]); !finding.empty()) {
      return {fmt::format("the gradient of {} holds {}\nrun it under a NanFinder", name, finding)};
    }
    if (sum(abs(grads[i])).item() == 0) {
      problems.push_back(
          name + " gets no gradient\n" +
          "is it unused, behind a detach(), or multiplied by weights that are all 0?");
    }
  }
  return problems;
}

// A model that knows nothing should find every token equally likely.
Problems unlikely_first_loss(double loss, Index vocabulary) {
  const double chance = std::log(vocabulary);
  if (loss >= chance / 2 && loss <= chance + 3) return {};
  return {fmt::format("the first loss is {:.2f}, far from ln({}) = {:.2f}\n{}", loss, vocabulary,
                      chance,
                      loss < chance ? "unless the model is trained already, it can see its labels"
                                    : "the logits start too large: begin with smaller weights")};
}

Problems unshifted_labels(const Batch& batch) {
  const Tokens target = batch.target.ids();
  const Tokens labels = batch.labels.ids();
  const auto same = [](int read, int label) { return label == ignored_label || label == read; };
  if (!std::equal(target.begin(), target.end(), labels.begin(), labels.end(), same)) return {};
  return {
      "each label is the token that the decoder reads at that position\n"
      "a label must be the next token: see make_batch()"};
}

// Changes the target from some position on. The logits before that position must stay as they were.
Problems sight_of_the_future(const SequenceModel& model, const Batch& batch, const Tensor& logits) {
  const NoGrad no_grad;
  const Tokens ids = batch.target.ids();
  const int largest = *std::max_element(ids.begin(), ids.end());
  const Index length = batch.target.size(1);
  const double rounding = 1e-5 * (1 + max(abs(logits)).item());
  for (Index from = 1; from < length; from += 1 + length / 16) {
    Tokens changed = ids;
    for (Index i = 0; i < std::ssize(ids); ++i) {
      if (i % length >= from) changed[i] = ids[i] == largest ? std::max(largest - 1, 0) : largest;
    }
    const Tensor other = model(batch.source, token_ids(changed, batch.target.shape()));
    const double change = max(abs(slice(other - logits, 1, 0, from))).item();
    if (change > rounding) {
      return {
          fmt::format("the decoder can see the future: the tokens from position {} on move "
                      "earlier logits by {:.2g}\ngive its self-attention Mask::causal(length)",
                      from, change)};
    }
  }
  return {};
}

}  // namespace

CheckUp check_up(const SequenceModel& model, const Batch& batch, Caller) {
  check_ids("check_up", batch.target);
  if (batch.target.rank() != 2 || batch.target.size(1) < 2 || batch.counted_labels() == 0) {
    fail("check_up",
         fmt::format("cannot judge a model by a target {} with {} labels", batch.target.shape(),
                     batch.counted_labels()),
         "give it a batch like those that it will train on, at least 2 tokens long");
  }
  const Evaluating without_dropout(model);
  const Temporarily with_graph(context.grad_enabled, true);
  const Tensor logits = model(batch.source, batch.target);
  const Tensor loss = cross_entropy(logits, batch.labels);
  const Index vocabulary = logits.size(-1);

  CheckUp report;
  const auto note = [&](const Problems& problems, const std::string& if_none) {
    if (problems.empty()) report.passed.push_back(if_none);
    report.problems.insert(report.problems.end(), problems.begin(), problems.end());
  };
  if (!std::isfinite(loss.item())) {
    report.problems = {fmt::format("the loss is {}\nrun the model under a NanFinder", loss)};
    return report;
  }
  note(unlisted_parameters(model.parameters(), loss),
       "members() lists every parameter that the loss uses");
  note(parameters_without_gradient(model, loss), "every listed parameter gets a gradient");
  note(unlikely_first_loss(loss.item(), vocabulary),
       fmt::format("the first loss is {:.2f}, near ln({}) = {:.2f}", loss.item(), vocabulary,
                   std::log(vocabulary)));
  note(unshifted_labels(batch), "the labels are not the decoder's own input");
  note(sight_of_the_future(model, batch, logits), "the decoder cannot see the future");
  return report;
}

std::string to_string(const CheckUp& report) {
  std::string text;
  for (const std::string& line : report.passed) text += fmt::format("ok       {}\n", line);
  for (const std::string& problem : report.problems) {
    const std::size_t end = problem.find('\n');
    text +=
        fmt::format("PROBLEM  {}\n         {}\n", problem.substr(0, end), problem.substr(end + 1));
  }
  return text;
}

}  // namespace gradus
