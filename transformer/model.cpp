#include "transformer/model.hpp"

namespace gradus {

Transformer::Transformer(const ModelConfig& config, Caller)
    : config(checked(config)),
      source_embedding(config),
      encoder(config),
      target_embedding(config),
      decoder(config),
      output(config) {
  if (config.tie_weights) {  // a Tensor is a handle, so all three now name one matrix
    target_embedding.tokens.weight = source_embedding.tokens.weight;
    output.weight = source_embedding.tokens.weight;
  }
}

Tensor Transformer::forward(const Tensor& source, const Tensor& target) const {
  const Scope scope(*this);
  const Tensor memory = encode(source);                  // [batch, source_length, d_model]
  const Tensor hidden = decode(target, memory, source);  // [batch, target_length, d_model]
  return output(hidden);                                 // [batch, target_length, vocabulary]
}

Tensor Transformer::encode(const Tensor& source, Caller) const {
  const Scope scope(*this);
  const Mask mask = Mask::padding(source, config.padding);
  const Tensor x = source_embedding(source);
  return encoder(x, mask);
}

// The target's padding needs no mask: it comes last, so the causal mask hides it from real tokens.
Tensor Transformer::decode(const Tensor& target, const Tensor& memory, const Tensor& source,
                           Cache* cache, Caller) const {
  const Scope scope(*this);
  const Index length = target.size(-1);
  const Index seen = advance(cache, length);  // 0, except when decoding step by step
  const Mask target_mask = Mask::causal(length, seen + length);
  const Mask source_mask = Mask::padding(source, config.padding);
  const Tensor x = target_embedding(target, seen);
  return decoder(x, target_mask, memory, source_mask, cache);
}

Tensor Transformer::next_logits(const Tensor& source, const Tensor& target, Cache& cache) const {
  return next_logits_from_cache(*this, source, target, cache);
}

Members Transformer::members() const {
  return {{"source_embedding", source_embedding},
          {"encoder", encoder},
          {"target_embedding", target_embedding},
          {"decoder", decoder},
          {"output", output}};
}

}  // namespace gradus
