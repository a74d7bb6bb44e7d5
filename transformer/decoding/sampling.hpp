// Sampling: draw each token at random, as often as the model expects it. Greedy text soon repeats
// itself; sampled text does not, and the options trade its variety against its mistakes.
#pragma once

#include <cstdint>
#include <vector>

#include "transformer/decoding/greedy.hpp"

namespace gradus {

struct SamplingOptions {
  double temperature = 1;  // divides the logits: below 1 is more careful, and 0 is greedy
  Index top_k = 0;         // keep only the k likeliest tokens; 0 keeps all
  double top_p = 1;        // of those, keep the fewest whose probabilities add up to p
  std::uint64_t seed = 0;
};

// The chance that each token is drawn, from logits [vocabulary].
std::vector<double> sampling_probabilities(const Tensor& logits, const SamplingOptions& sampling,
                                           Caller = {});

// As greedy_decode(). Each input has random numbers of its own, whatever else is in the batch; an
// input that is given several times gets a fresh sample each time.
std::vector<Tokens> sample(const SequenceModel& model, const std::vector<Tokens>& inputs,
                           const SamplingOptions& sampling = {},
                           const DecodingOptions& options = {}, Caller = {});

}  // namespace gradus
