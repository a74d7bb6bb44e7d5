// For one token that the model chose: what else it might have chosen, and what the choice hung on.
// `logits` is [length, vocabulary].
#include <algorithm>
#include <cmath>
#include <numeric>

#include "autograd/inspect/terminal.hpp"
#include "cli/explain/explanation.hpp"

namespace gradus::explaining {
namespace {

constexpr Index candidates_shown = 10;

// The odds of each other token against the chosen one, p(other) / p(chosen); 0 for itself.
// A trained model is often so sure that p(chosen) rounds to 1. These do not lose the difference.
Tensor odds_against(const Tensor& logits, const Choice& choice) {
  const Tensor row = to(select(logits, 0, choice.position), float64);
  const Tensor odds = exp(row - row.at({choice.token.id}));
  odds.set({choice.token.id}, 0);
  return odds;
}

Tensor lengths(const Tensor& vectors, const Axes& axes) {
  const Tensor precise = to(vectors, float64);
  return sqrt(sum(precise * precise, axes));
}

}  // namespace

std::vector<double> temperatures() {
  std::vector<double> all;
  for (int tenths = 1; tenths <= 50; ++tenths) all.push_back(tenths / 10.0);
  return all;
}

void rank_candidates(const Tensor& logits, const ExplainOptions& options, Choice& choice) {
  const Tensor row = select(logits, 0, choice.position);
  const std::vector<double> scores = row.values();
  choice.loss = std::log1p(sum(odds_against(logits, choice)).item());

  Tokens ids(scores.size());
  std::iota(ids.begin(), ids.end(), 0);
  const Index count = std::min(candidates_shown, std::ssize(ids));
  std::partial_sort(ids.begin(), ids.begin() + count, ids.end(),
                    [&](int a, int b) { return scores[a] > scores[b]; });
  ids.resize(count);
  if (std::count(ids.begin(), ids.end(), choice.token.id) == 0) ids.back() = choice.token.id;
  for (const int id : ids) {
    if (!std::isfinite(scores[id])) continue;  // a model may rule a token out
    choice.candidates.push_back({id, terminal::printable(options.label(id)), scores[id]});
  }

  // With these, the page can give exact probabilities without holding every logit.
  const double top = max(row).item();
  for (const double temperature : temperatures()) {
    const double total = sum(to(exp((row - top) / temperature), float64)).item();
    choice.normalisers.push_back((top / temperature) + std::log(total));
  }
}

void trace_back(const Tensor& logits, const Explanation& explanation, Choice& choice) {
  // d(−log p) / d logits is the probabilities, less 1 at the chosen token.
  const Tensor odds = odds_against(logits, choice);
  const double total = sum(odds).item();
  odds.set({choice.token.id}, -total);
  const Tensor slope = to(odds / (1 + total), logits.dtype());

  // The sum of slope · logits has that same gradient, and so stands in for the loss.
  std::vector<Tensor> outputs;
  for (const Part& part : explanation.waypoints) outputs.push_back(part.output);
  std::vector<Tensor> grads;
  if (!outputs.empty()) {
    const Temporarily with_graph(context.grad_enabled, true);
    const Tensor stand_in = sum(select(logits, 0, choice.position) * slope);
    grads = gradients(stand_in, outputs, {.retain_graph = true});
  }

  choice.dependence.resize(explanation.stacks.size());
  for (size_t i = 0; i < grads.size(); ++i) {
    choice.gradient_sizes.push_back(lengths(grads[i], {}).item());
    for (size_t stack = 0; stack < explanation.stacks.size(); ++stack) {
      const std::vector<Part>& embedding = explanation.stacks[stack].embedding;
      if (!embedding.empty() && embedding.back().path == explanation.waypoints[i].path) {
        choice.dependence[stack] = lengths(grads[i], -1).values();
      }
    }
  }
}

}  // namespace gradus::explaining
