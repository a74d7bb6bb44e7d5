// Beam search: the likeliest first token need not begin the likeliest sequence, so follow the few
// best beginnings at once, and choose among them when they have ended.
#pragma once

#include <functional>
#include <vector>

#include "transformer/decoding/drafts.hpp"

namespace gradus {

struct Hypothesis {
  Tokens tokens;               // as from greedy_decode()
  double log_probability = 0;  // the sum over those tokens, and the end token if it was written
  double score = 0;            // log_probability / length^length_penalty
};

// The state of one input's search. Both lists have the best first.
struct Beam {
  std::vector<Hypothesis> running;  // without their tokens, which are in the Drafts
  std::vector<Hypothesis> finished;
};

struct BeamOptions {
  Index beams = 4;  // how many beginnings to follow; 1 is greedy decoding

  // Every token lowers the log-probability, so with 0 the search favours short answers. With 1 it
  // compares the mean for each token.
  double length_penalty = 1;

  // The search ends once nothing that is running can win. A rule of yours may end it sooner.
  std::function<bool(const Beam& beam)> stop_early = {};
};

// The best answer that was found for each input. `inputs` are as for greedy_decode().
std::vector<Hypothesis> beam_search(const SequenceModel& model, const std::vector<Tokens>& inputs,
                                    const BeamOptions& search = {},
                                    const DecodingOptions& options = {}, Caller = {});

}  // namespace gradus
