#include "transformer/decoder.hpp"

namespace gradus {

DecoderLayer::DecoderLayer(const ModelConfig& config, Caller)
    : self_attention(config),
      self_residual(config),
      cross_attention(config),
      cross_residual(config),
      feed_forward(config),
      feed_forward_residual(config) {}

Tensor DecoderLayer::operator()(const Tensor& x, const Mask& target_mask, const Tensor& memory,
                                const Mask& source_mask, Cache* cache, Caller) const {
  const Scope scope(*this);
  const Tensor from_target = self_attention(self_residual.before(x), target_mask, cache);
  const Tensor so_far = self_residual.after(x, from_target);

  const Tensor from_source =
      cross_attention(cross_residual.before(so_far), memory, source_mask, cache);
  const Tensor informed = cross_residual.after(so_far, from_source);

  const Tensor thought = feed_forward(feed_forward_residual.before(informed));
  return feed_forward_residual.after(informed, thought);
}

Members DecoderLayer::members() const {
  return {{"self_attention", self_attention},   {"self_residual", self_residual},
          {"cross_attention", cross_attention}, {"cross_residual", cross_residual},
          {"feed_forward", feed_forward},       {"feed_forward_residual", feed_forward_residual}};
}

Decoder::Decoder(const ModelConfig& config, Caller) {
  for (Index i = 0; i < config.decoder_layers; ++i) layers.emplace_back(config);
  if (config.has_final_norm()) final_norm.emplace(config.d_model, config.norm_epsilon);
}

Tensor Decoder::operator()(Tensor x, const Mask& target_mask, const Tensor& memory,
                           const Mask& source_mask, Cache* cache, Caller) const {
  const Scope scope(*this);
  if (cache == nullptr && x.size(0) != memory.size(0)) {
    fail("decoder", fmt::format("the target {} and the source {} are not of the same batch",
                                x.shape(), memory.shape()));
  }
  for (const DecoderLayer& layer : layers) x = layer(x, target_mask, memory, source_mask, cache);
  return final_norm ? (*final_norm)(x) : x;
}

}  // namespace gradus
