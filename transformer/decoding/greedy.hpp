// Decoding: using a trained model. It only ever scores the next token, so to get a whole sequence
// we pick one, append it, and ask again. Read sampling.hpp and beam_search.hpp next.
#pragma once

#include <functional>
#include <vector>

#include "transformer/decoding/drafts.hpp"

namespace gradus {

// Always picks the likeliest token. `inputs` are sources, or prompts for a model without an
// encoder. An answer is only what the model wrote: no prompt, no start token and no end token.
std::vector<Tokens> greedy_decode(const SequenceModel& model, const std::vector<Tokens>& inputs,
                                  const DecodingOptions& options = {}, Caller = {});

// The same loop with a rule of your own, which picks a token for each row of the logits.
using Picker = std::function<Tokens(const Tensor& logits, const Drafts& drafts)>;
std::vector<Tokens> decode_with(const Picker& pick, const SequenceModel& model,
                                const std::vector<Tokens>& inputs,
                                const DecodingOptions& options = {}, Caller = {});

}  // namespace gradus
