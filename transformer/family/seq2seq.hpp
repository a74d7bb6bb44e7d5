// What came before the transformer. One recurrent network reads the source, and hands its state to
// another, which writes the target (Sutskever and others, 2014). Attention was invented so that the
// second could look back at the source; this form of it follows Luong and others (2015).
#pragma once

#include "nn/recurrent.hpp"
#include "transformer/embeddings.hpp"
#include "transformer/multi_head_attention.hpp"
#include "transformer/sequence_model.hpp"

namespace gradus {

struct Seq2SeqOptions {
  RecurrentCell cell = RecurrentCell::gru;
  bool attention = true;
};

struct Seq2Seq : SequenceModel {
  // It has no feed-forward network and no norms, so those parts of `config` do not apply.
  explicit Seq2Seq(const ModelConfig& config, Seq2SeqOptions options = {}, Caller = {});

  Tensor forward(const Tensor& source, const Tensor& target) const override;
  Tensor next_logits(const Tensor& source, const Tensor& target, Cache& cache) const override;
  Conventions conventions() const override { return {.padding = config.padding}; }
  Members members() const override;

  // The two halves. decode() gives [batch, length, d_model], and moves `state` on past `target`.
  RecurrentOutput encode(const Tensor& source, Caller = {}) const;
  Tensor decode(const Tensor& target, RecurrentState& state, const Tensor& memory,
                const Tensor& source, Cache* cache = nullptr, Caller = {}) const;

  ModelConfig config;
  Embedding source_embedding;
  Recurrent encoder;  // reads in both directions, each with half of d_model
  Embedding target_embedding;
  Recurrent decoder;
  std::optional<MultiHeadAttention> cross_attention;
  std::optional<Linear> combine;  // of the decoder's output and what attention found
  Dropout dropout;
  OutputLayer output;

 private:
  Tensor embed(const Embedding& table, const Tensor& ids) const;
};

}  // namespace gradus
