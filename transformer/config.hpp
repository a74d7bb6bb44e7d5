// The sizes and choices that describe a model. Name the ones that you want to change, in this
// order:
//
//   Transformer model({.vocabulary = 13, .d_model = 32, .heads = 2});
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "transformer/mask.hpp"
#include "transformer/positions.hpp"

namespace gradus {

enum class Activation : std::uint8_t { relu, gelu, gelu_tanh };

using AttentionFunction = std::function<Tensor(const Tensor& query, const Tensor& key,
                                               const Tensor& value, const Mask& mask)>;

struct ModelConfig {
  Index vocabulary = 0;  // how many tokens there are, the special ones included
  Index d_model = 32;    // the width of each token's vector
  Index heads = 1;
  Index d_ff = 4 * d_model;  // the width inside the feed-forward network
  Index encoder_layers = 1;
  Index decoder_layers = 1;
  double dropout = 0;

  bool pre_norm = false;  // normalise before each sublayer; the paper does so after it
  // One more norm after the last layer. If this is not set, pre-norm has one and post-norm none.
  std::optional<bool> final_norm = {};
  bool tie_weights = false;  // one matrix for both embeddings and the output layer
  Activation activation = Activation::relu;
  double norm_epsilon = 1e-5;
  int padding = padding_token;

  // Your own versions, to use instead of attention() and sinusoidal_positions().
  AttentionFunction attention = {};
  PositionsFunction positions = {};

  bool has_final_norm() const { return final_norm.value_or(pre_norm); }
};

ModelConfig checked(const ModelConfig& config);  // throws if no model can be built from it

}  // namespace gradus
