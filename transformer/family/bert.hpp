// BERT: the transformer's encoder alone. Every token sees both sides, so it cannot learn from
// guessing the next one; it learns from filling gaps instead (see text_tasks.hpp). What you keep is
// encode(): a vector for each token in its context, on which to build. Read bart.hpp next.
#pragma once

#include "transformer/embeddings.hpp"
#include "transformer/encoder.hpp"
#include "transformer/family/learned_embedding.hpp"
#include "transformer/sequence_model.hpp"

namespace gradus {

struct Bert : SequenceModel {
  // It has config.encoder_layers layers.
  Bert(const ModelConfig& config, Index context_length, Caller = {});

  Tensor encode(const Tensor& ids, Caller = {}) const;  // to [batch, length, d_model]

  // From those vectors to logits for the token that belongs at each position, not for the next.
  Tensor guess(const Tensor& hidden, Caller = {}) const;

  Tensor forward(const Tensor& /*source*/, const Tensor& target) const override;
  Tensor next_logits(const Tensor&, const Tensor&, Cache&) const override;  // throws
  Conventions conventions() const override {
    return {.has_encoder = false, .padding = config.padding};
  }
  Members members() const override;

  ModelConfig config;
  LearnedEmbedding embedding;
  Encoder encoder;
  Linear transform;  // one more small layer, which only the guessing uses
  LayerNorm transform_norm;
  OutputLayer output;
};

// BERT's choices, at a size of yours: post-norm, GELU, and one matrix for embedding and output.
ModelConfig bert_config(Index vocabulary, Index d_model, Index heads, Index layers);

}  // namespace gradus
