// How GPT, BERT and BART turn tokens into vectors. Where the paper adds sinusoids, they learn a
// vector for each position; so they can read no more tokens than that table has rows.
#pragma once

#include <optional>

#include "nn/layers.hpp"
#include "transformer/config.hpp"

namespace gradus {

// [batch, length] to [batch, length, d_model]. `first` is the position of the first token.
struct LearnedEmbedding : Module {
  LearnedEmbedding(const ModelConfig& config, Index context_length, Caller = {});
  Tensor operator()(const Tensor& ids, Index first = 0, Caller = {}) const;
  Members members() const override;

  Index context_length() const { return positions.weight.size(0); }

  Embedding tokens;
  Embedding positions;
  std::optional<LayerNorm> norm;  // a pre-norm stack begins with a norm of its own
  Dropout dropout;
};

}  // namespace gradus
