// The feed-forward network (section 3.3). Attention moves information between tokens; this works on
// each token by itself. Read residual.hpp next.
#pragma once

#include "nn/layers.hpp"
#include "transformer/config.hpp"

namespace gradus {

struct FeedForward : Module {
  explicit FeedForward(const ModelConfig& config, Caller = {});
  Tensor operator()(const Tensor& x, Caller = {}) const;  // [batch, length, d_model], in and out
  Members members() const override { return {{"expand", expand}, {"contract", contract}}; }

  Linear expand;
  Linear contract;
  Activation activation;
};

Tensor activate(const Tensor& x, Activation activation, Caller = {});

}  // namespace gradus
