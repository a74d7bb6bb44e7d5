// Multi-head attention (section 3.2.2): several attentions side by side, each on its own slice of
// the vector, so that a token can look for several things at once. Read feed_forward.hpp next.
#pragma once

#include "nn/layers.hpp"
#include "transformer/cache.hpp"
#include "transformer/config.hpp"

namespace gradus {

struct MultiHeadAttention : Module {
  explicit MultiHeadAttention(const ModelConfig& config, Caller = {});

  // Self-attention: x attends to itself. x and the result are [batch, length, d_model].
  Tensor operator()(const Tensor& x, const Mask& mask, Cache* cache = nullptr, Caller = {}) const;

  // Encoder-decoder attention: the queries come from x, the keys and values from `memory`.
  Tensor operator()(const Tensor& x, const Tensor& memory, const Mask& mask, Cache* cache = nullptr,
                    Caller = {}) const;

  Members members() const override;

  Index heads;
  Linear query_projection;
  Linear key_projection;
  Linear value_projection;
  Linear output_projection;
  AttentionFunction custom_attention;

 private:
  Tensor attend(const Tensor& query, const Tensor& key, const Tensor& value,
                const Mask& mask) const;

  // Only for decoding with a cache; in cached_attention.cpp.
  Tensor attend_to_all_so_far(const Tensor& query, const Tensor& key, const Tensor& value,
                              const Mask& mask, Cache& cache) const;
  Tensor attend_to_cached_memory(const Tensor& x, const Tensor& memory, const Mask& mask,
                                 Cache& cache) const;
};

// [batch, length, d_model] to [batch, heads, length, d_model / heads], and back.
Tensor split_heads(const Tensor& x, Index heads, Caller = {});
Tensor merge_heads(const Tensor& x, Caller = {});

}  // namespace gradus
