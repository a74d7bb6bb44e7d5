// The encoder (section 3.1): a stack of layers in which each token gathers what it needs from the
// others, and then thinks it over. Read decoder.hpp next.
#pragma once

#include <optional>
#include <vector>

#include "transformer/feed_forward.hpp"
#include "transformer/multi_head_attention.hpp"
#include "transformer/residual.hpp"

namespace gradus {

// x and the results are [batch, length, d_model]. Only GPT, which decodes with these layers,
// passes a cache.
struct EncoderLayer : Module {
  explicit EncoderLayer(const ModelConfig& config, Caller = {});
  Tensor operator()(const Tensor& x, const Mask& mask, Cache* cache = nullptr, Caller = {}) const;
  Members members() const override;

  MultiHeadAttention self_attention;
  Residual self_residual;
  FeedForward feed_forward;
  Residual feed_forward_residual;
};

struct Encoder : Module {
  explicit Encoder(const ModelConfig& config, Caller = {});
  Tensor operator()(Tensor x, const Mask& mask, Cache* cache = nullptr, Caller = {}) const;
  Members members() const override { return {{"layers", layers}, {"final_norm", final_norm}}; }

  std::vector<EncoderLayer> layers;
  std::optional<LayerNorm> final_norm;
};

}  // namespace gradus
