// GPT: the transformer's decoder alone. With no source to consult, it just predicts each next token
// of a text, and any text is training data. Read text_tasks.hpp for how it trains, then bert.hpp.
#pragma once

#include "transformer/embeddings.hpp"
#include "transformer/encoder.hpp"
#include "transformer/family/learned_embedding.hpp"
#include "transformer/sequence_model.hpp"

namespace gradus {

struct Gpt : SequenceModel {
  // It has config.decoder_layers layers. `end` is the token that ends a text, if there is one.
  Gpt(const ModelConfig& config, Index context_length, int end = no_token, Caller = {});

  Tensor forward(const Tensor& /*source*/, const Tensor& target) const override;
  Tensor next_logits(const Tensor& /*source*/, const Tensor& target, Cache& cache) const override;
  Conventions conventions() const override;
  Members members() const override;

  // [batch, length] to [batch, length, d_model]. With a cache, `ids` are only the new tokens.
  Tensor decode(const Tensor& ids, Cache* cache = nullptr, Caller = {}) const;

  ModelConfig config;
  int end;
  LearnedEmbedding embedding;
  Encoder decoder;  // less its attention to the source, a decoder is an encoder with a causal mask
  OutputLayer output;
};

// GPT-2's choices, at a size of yours: pre-norm, GELU, and one matrix for embedding and output.
ModelConfig gpt_config(Index vocabulary, Index d_model, Index heads, Index layers);

}  // namespace gradus
