// Decoding: using a trained model. It only ever scores the next token, so to get a whole sequence
// we pick one, append it, and ask again.
#pragma once

#include <vector>

#include "transformer/sequence_model.hpp"
#include "transformer/tokens.hpp"

namespace gradus {

struct DecodingOptions {
  Index max_tokens = 100;  // stop here even if the model has not written the end token
};

// Always picks the likeliest token. The answers come without the start and end tokens.
std::vector<Tokens> greedy_decode(const SequenceModel& model, const std::vector<Tokens>& sources,
                                  const DecodingOptions& options = {}, Caller = {});

}  // namespace gradus
