#include "transformer/family/generation.hpp"

#include <algorithm>
#include <cmath>

#include "transformer/decoding/beam_search.hpp"

namespace gradus {
namespace {

// Wherever the latest size − 1 tokens have stood before, what followed them then is ruled out.
void forbid_repeats(const Tokens& tokens, Index size, const Tensor& scores) {
  for (Index start = 0; size > 0 && start + size <= std::ssize(tokens); ++start) {
    if (std::equal(tokens.end() - (size - 1), tokens.end(), tokens.begin() + start)) {
      scores.set({tokens[start + size - 1]}, -INFINITY);
    }
  }
}

void force(int token, const Tensor& scores) {
  if (token == no_token) return;
  scores.assign(full({}, -INFINITY));
  scores.set({token}, 0);
}

void follow_settings(const GenerationSettings& settings, int end, const Draft& draft,
                     const Tensor& scores) {
  const Index length = std::ssize(draft.tokens);
  forbid_repeats(draft.tokens, settings.no_repeat_ngram_size, scores);
  const bool too_short = length < settings.min_length || draft.written < settings.min_new_tokens;
  if (too_short && end != no_token) scores.set({end}, -INFINITY);
  if (length == 1) force(settings.forced_bos_token_id, scores);
  if (draft.at_last_token()) force(settings.forced_eos_token_id, scores);
}

bool may_stop(const GenerationSettings& settings, const Beam& beam) {
  if (settings.early_stopping == EarlyStopping::never) return false;
  if (std::ssize(beam.finished) < settings.num_beams) return false;
  return settings.early_stopping == EarlyStopping::when_full ||
         beam.running[0].score <= beam.finished[settings.num_beams - 1].score;
}

Index token_limit(const GenerationSettings& settings, Index given) {
  if (settings.max_length == 0) return settings.max_new_tokens;
  if (settings.max_length <= given) {
    fail("decoding", fmt::format("the prompt's {} tokens leave no room within the max_length of {}",
                                 given, settings.max_length));
  }
  return settings.max_length - given;
}

}  // namespace

Tokens generate(const SequenceModel& model, const Tokens& input, const GenerationSettings& settings,
                const std::function<void(int token)>& on_token, Caller) {
  const Conventions conventions = model.conventions();
  DecodingOptions options;
  options.max_tokens = token_limit(settings, conventions.has_encoder ? 1 : std::ssize(input));
  if (on_token) options.on_token = [&](Index, int token) { on_token(token); };
  options.adjust = [&](const Draft& draft, const Tensor& scores) {
    follow_settings(settings, conventions.end, draft, scores);
  };

  if (settings.num_beams == 1) {
    return settings.do_sample ? sample(model, {input}, settings.sampling, options)[0]
                              : greedy_decode(model, {input}, options)[0];
  }
  if (settings.do_sample) fail("decoding", "sampling and beam search cannot be combined");
  const BeamOptions search{settings.num_beams, settings.length_penalty,
                           [&](const Beam& beam) { return may_stop(settings, beam); }};
  return beam_search(model, {input}, search, options)[0].tokens;
}

}  // namespace gradus
