// SequenceModel: all that the trainer and decoding need to know of a model. To bring your own,
// derive from this, and write members() and forward().
#pragma once

#include "nn/scope.hpp"
#include "transformer/cache.hpp"
#include "transformer/tokens.hpp"

namespace gradus {

// How a model expects to be fed when decoding.
struct Conventions {
  bool has_encoder = true;  // for a source; if not, an input is a prompt: the target's beginning
  int padding = padding_token;
  int start = start_token;
  int end = end_token;

  bool operator==(const Conventions&) const = default;
};

struct SequenceModel : Module {
  // From ids to logits [batch, target_length, vocabulary]: at each position of `target`, a score
  // for each token that might come next. A model without an encoder ignores `source`. Several
  // threads call it, each with some of the examples: it must change nothing and not mix examples.
  virtual Tensor forward(const Tensor& source, const Tensor& target) const = 0;

  // The logits [batch, vocabulary] for the token that follows the whole of `target`. This version
  // starts from scratch each time. A model may override it to skip the cache.length tokens that it
  // has seen before, and then sets cache.length.
  virtual Tensor next_logits(const Tensor& source, const Tensor& target, Cache& /*cache*/) const {
    return select(forward(source, target), 1, -1);
  }

  virtual Conventions conventions() const { return {}; }

  // forward(), with your line and the layers' names noted for errors and the recorder.
  Tensor operator()(const Tensor& source, const Tensor& target, Caller = {}) const {
    const Scope scope(*this);
    return forward(source, target);
  }
};

}  // namespace gradus
