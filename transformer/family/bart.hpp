// BART: the paper's whole encoder and decoder, with BERT's embeddings. It was first trained to
// repair damaged text, and then for a task such as summarising. Read pretrained.hpp next.
#pragma once

#include "transformer/decoder.hpp"
#include "transformer/embeddings.hpp"
#include "transformer/encoder.hpp"
#include "transformer/family/learned_embedding.hpp"
#include "transformer/sequence_model.hpp"

namespace gradus {

struct Bart : SequenceModel {
  Bart(const ModelConfig& config, Index context_length, int start = start_token,
       int end = end_token, Caller = {});

  Tensor forward(const Tensor& source, const Tensor& target) const override;
  Tensor next_logits(const Tensor& source, const Tensor& target, Cache& cache) const override;
  Conventions conventions() const override { return {true, config.padding, start, end}; }
  Members members() const override;

  // As in model.hpp.
  Tensor encode(const Tensor& source, Caller = {}) const;
  Tensor decode(const Tensor& target, const Tensor& memory, const Tensor& source,
                Cache* cache = nullptr, Caller = {}) const;

  ModelConfig config;
  int start;
  int end;
  LearnedEmbedding source_embedding;
  Encoder encoder;
  LearnedEmbedding target_embedding;
  Decoder decoder;
  OutputLayer output;
};

}  // namespace gradus
