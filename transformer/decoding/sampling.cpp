#include "transformer/decoding/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace gradus {
namespace {

void check_sampling(const SamplingOptions& sampling) {
  if (!(sampling.temperature >= 0 && std::isfinite(sampling.temperature))) {
    fail("sampling", fmt::format("the temperature must be 0 or more, not {}", sampling.temperature),
         "0 is greedy, and 1 follows the model's own probabilities");
  }
  if (sampling.top_k < 0) {
    fail("sampling", fmt::format("top-k must be 0 or more, not {}", sampling.top_k));
  }
  if (!(sampling.top_p > 0 && sampling.top_p <= 1)) {
    fail("sampling", fmt::format("top-p must be above 0 and at most 1, not {}", sampling.top_p));
  }
}

// Keeps the likeliest tokens, until there are `count` of them or they add up to `mass`. The others
// get 0, and the sum is made 1 again.
void keep_likeliest(std::vector<double>& probabilities, Index count, double mass) {
  // A heap hands out the likeliest first, without sorting the thousands that we never get to.
  const auto less_likely = [&](int a, int b) {
    return probabilities[a] != probabilities[b] ? probabilities[a] < probabilities[b] : a > b;
  };
  Tokens others(probabilities.size());
  std::iota(others.begin(), others.end(), 0);
  std::make_heap(others.begin(), others.end(), less_likely);

  double total = 0;
  for (Index kept = 0; kept < count && total < mass && !others.empty(); ++kept) {
    total += probabilities[others.front()];
    std::pop_heap(others.begin(), others.end(), less_likely);
    others.pop_back();
  }
  for (const int token : others) probabilities[token] = 0;
  for (double& probability : probabilities) probability /= total;
}

// Lays the probabilities end to end from 0 to 1, and finds the one on which `point` falls.
int token_at(const std::vector<double>& probabilities, double point) {
  int last_possible = 0;
  for (int token = 0; token < std::ssize(probabilities) && point >= 0; ++token) {
    if (probabilities[token] > 0) last_possible = token;
    point -= probabilities[token];
  }
  return last_possible;
}

}  // namespace

std::vector<double> sampling_probabilities(const Tensor& logits, const SamplingOptions& sampling,
                                           Caller) {
  check_sampling(sampling);
  if (logits.rank() != 1) {
    fail("sampling", fmt::format("needs logits [vocabulary], but got {}", logits.shape()));
  }
  const double highest = max(logits).item();
  check_score(highest);
  if (sampling.temperature == 0) {
    std::vector<double> certain(logits.numel());
    certain[argmax(logits).ids()[0]] = 1;
    return certain;
  }

  const Tensor scaled = (to(logits, float64) - highest) / sampling.temperature;
  std::vector<double> probabilities = softmax(scaled).values();
  if (sampling.top_k > 0) keep_likeliest(probabilities, sampling.top_k, INFINITY);
  if (sampling.top_p < 1) keep_likeliest(probabilities, logits.numel(), sampling.top_p);
  return probabilities;
}

std::vector<Tokens> sample(const SequenceModel& model, const std::vector<Tokens>& inputs,
                           const SamplingOptions& sampling, const DecodingOptions& options,
                           Caller) {
  check_sampling(sampling);
  std::vector<Random> streams;
  std::map<Tokens, int> times_seen;
  for (const Tokens& input : inputs) {
    Random stream = Random(sampling.seed).fork(times_seen[input]++);
    for (const int token : input) stream = stream.fork(token);
    streams.push_back(stream);
  }
  const auto draw = [&](const Tensor& logits, const Drafts& drafts) {
    Tokens drawn(drafts.size());
    for (Index row = 0; row < drafts.size(); ++row) {
      const double point = streams[drafts[row].input].uniform();
      drawn[row] = token_at(sampling_probabilities(select(logits, 0, row), sampling), point);
    }
    return drawn;
  };
  return decode_with(draw, model, inputs, options);
}

}  // namespace gradus
