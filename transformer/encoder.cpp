#include "transformer/encoder.hpp"

namespace gradus {

EncoderLayer::EncoderLayer(const ModelConfig& config, Caller)
    : self_attention(config),
      self_residual(config),
      feed_forward(config),
      feed_forward_residual(config) {}

Tensor EncoderLayer::operator()(const Tensor& x, const Mask& mask, Cache* cache, Caller) const {
  const Scope scope(*this);
  const Tensor gathered = self_attention(self_residual.before(x), mask, cache);
  const Tensor informed = self_residual.after(x, gathered);

  const Tensor thought = feed_forward(feed_forward_residual.before(informed));
  return feed_forward_residual.after(informed, thought);
}

Members EncoderLayer::members() const {
  return {{"self_attention", self_attention},
          {"self_residual", self_residual},
          {"feed_forward", feed_forward},
          {"feed_forward_residual", feed_forward_residual}};
}

Encoder::Encoder(const ModelConfig& config, Caller) {
  for (Index i = 0; i < config.encoder_layers; ++i) layers.emplace_back(config);
  if (config.has_final_norm()) final_norm.emplace(config.d_model, config.norm_epsilon);
}

Tensor Encoder::operator()(Tensor x, const Mask& mask, Cache* cache, Caller) const {
  const Scope scope(*this);
  for (const EncoderLayer& layer : layers) x = layer(x, mask, cache);
  return final_norm ? (*final_norm)(x) : x;
}

}  // namespace gradus
