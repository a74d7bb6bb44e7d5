#include "transformer/feed_forward.hpp"

namespace gradus {

FeedForward::FeedForward(const ModelConfig& config, Caller)
    : expand(config.d_model, config.d_ff),
      contract(config.d_ff, config.d_model),
      activation(config.activation) {}

// relu(x·W₁ + b₁)·W₂ + b₂
Tensor FeedForward::operator()(const Tensor& x, Caller) const {
  const Scope scope(*this);
  const Tensor hidden = activate(expand(x), activation);  // [batch, length, d_ff]
  observe("hidden", hidden);
  return contract(hidden);
}

Tensor activate(const Tensor& x, Activation activation, Caller) {
  if (activation == Activation::relu) return relu(x);
  return activation == Activation::gelu ? gelu(x) : gelu_tanh(x);
}

}  // namespace gradus
