// The two ends of the model (section 3.4): from tokens to vectors, and from vectors back to a score
// for each token. Read model.hpp next.
#pragma once

#include "nn/layers.hpp"
#include "transformer/config.hpp"

namespace gradus {

// [batch, length] to [batch, length, d_model]. `first` is the position of the first token.
struct InputEmbedding : Module {
  explicit InputEmbedding(const ModelConfig& config, Caller = {});
  Tensor operator()(const Tensor& ids, Index first = 0, Caller = {}) const;
  Members members() const override { return {{"tokens", tokens}, {"dropout", dropout}}; }

  Embedding tokens;
  Dropout dropout;
  PositionTable position_table;
};

// [..., d_model] to logits [..., vocabulary]: how well the vector matches each token's row. The
// weight has an embedding table's shape, so that the two can be one and the same.
struct OutputLayer : Module {
  explicit OutputLayer(const ModelConfig& config, Caller = {});
  Tensor operator()(const Tensor& x, Caller = {}) const;
  Members members() const override { return {{"weight", weight}, {"bias", bias}}; }

  Tensor weight;  // [vocabulary, d_model]
  Tensor bias;    // [vocabulary]; undefined in GPT, which has none
};

}  // namespace gradus
