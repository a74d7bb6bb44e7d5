// A published model comes with its makers' settings for decoding. This file turns them into the
// options and hooks in transformer/decoding/.
#pragma once

#include <cstdint>
#include <functional>

#include "transformer/decoding/sampling.hpp"

namespace gradus {

// When beam search stops. The last two may miss a better answer that was still to come.
enum class EarlyStopping : std::uint8_t {
  never,        // when nothing can win any more
  when_behind,  // when as many have finished as there are beams, and all that run are behind them
  when_full,    // as soon as that many have finished
};

// The names and meanings are those of Hugging Face's generation_config.json.
struct GenerationSettings {
  Index max_length = 0;  // counting the prompt or start token; 0 leaves it to max_new_tokens
  Index max_new_tokens = 100;
  Index min_length = 0;  // counted as max_length is
  Index min_new_tokens = 0;
  Index no_repeat_ngram_size = 0;      // no run of this many tokens may come twice
  int forced_bos_token_id = no_token;  // what must follow the start token
  int forced_eos_token_id = no_token;  // what must come last if the answer reaches its limit

  Index num_beams = 1;
  double length_penalty = 1;
  EarlyStopping early_stopping = EarlyStopping::never;

  bool do_sample = false;
  SamplingOptions sampling = {};
};

// The answer to one source or prompt, as greedy_decode() gives it.
Tokens generate(const SequenceModel& model, const Tokens& input, const GenerationSettings& settings,
                const std::function<void(int token)>& on_token = {}, Caller = {});

}  // namespace gradus
