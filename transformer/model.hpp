// The whole transformer (figure 1 of the paper): the encoder reads the source, and the decoder
// predicts each next token of the target. Read training/trainer.hpp next.
#pragma once

#include "transformer/decoder.hpp"
#include "transformer/embeddings.hpp"
#include "transformer/encoder.hpp"
#include "transformer/sequence_model.hpp"

namespace gradus {

struct Transformer : SequenceModel {
  explicit Transformer(const ModelConfig& config, Caller = {});

  Tensor forward(const Tensor& source, const Tensor& target) const override;
  Tensor next_logits(const Tensor& source, const Tensor& target, Cache& cache) const override;
  Conventions conventions() const override { return {.padding = config.padding}; }

  // The two halves. Ids are [batch, length], and both return [batch, length, d_model]. With a
  // cache, `target` is only the tokens that the decoder has not seen yet.
  Tensor encode(const Tensor& source, Caller = {}) const;
  Tensor decode(const Tensor& target, const Tensor& memory, const Tensor& source,
                Cache* cache = nullptr, Caller = {}) const;

  Members members() const override;

  ModelConfig config;
  InputEmbedding source_embedding;
  Encoder encoder;
  InputEmbedding target_embedding;
  Decoder decoder;
  OutputLayer output;
};

}  // namespace gradus
