// The decoder (section 3.1): like the encoder, but each token sees only the target up to itself,
// and a third sublayer lets it consult `memory`, the encoder's output. Read embeddings.hpp next.
#pragma once

#include <optional>
#include <vector>

#include "transformer/feed_forward.hpp"
#include "transformer/multi_head_attention.hpp"
#include "transformer/residual.hpp"

namespace gradus {

// x and the results are [batch, target_length, d_model]; memory is [batch, source_length, d_model].
struct DecoderLayer : Module {
  explicit DecoderLayer(const ModelConfig& config, Caller = {});
  Tensor operator()(const Tensor& x, const Mask& target_mask, const Tensor& memory,
                    const Mask& source_mask, Cache* cache = nullptr, Caller = {}) const;
  Members members() const override;

  MultiHeadAttention self_attention;
  Residual self_residual;
  MultiHeadAttention cross_attention;
  Residual cross_residual;
  FeedForward feed_forward;
  Residual feed_forward_residual;
};

struct Decoder : Module {
  explicit Decoder(const ModelConfig& config, Caller = {});
  Tensor operator()(Tensor x, const Mask& target_mask, const Tensor& memory,
                    const Mask& source_mask, Cache* cache = nullptr, Caller = {}) const;
  Members members() const override { return {{"layers", layers}, {"final_norm", final_norm}}; }

  std::vector<DecoderLayer> layers;
  std::optional<LayerNorm> final_norm;
};

}  // namespace gradus
