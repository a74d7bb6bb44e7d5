#include "transformer/family/bart.hpp"

namespace gradus {

Bart::Bart(const ModelConfig& config, Index context_length, int start, int end, Caller)
    : config(checked(config)),
      start(start),
      end(end),
      source_embedding(config, context_length),
      encoder(config),
      target_embedding(config, context_length),
      decoder(config),
      output(config) {
  if (config.tie_weights) {
    output.weight = target_embedding.tokens.weight = source_embedding.tokens.weight;
  }
}

Tensor Bart::forward(const Tensor& source, const Tensor& target) const {
  const Scope scope(*this);
  return output(decode(target, encode(source), source));
}

Tensor Bart::encode(const Tensor& source, Caller) const {
  const Scope scope(*this);
  return encoder(source_embedding(source), Mask::padding(source, config.padding));
}

Tensor Bart::decode(const Tensor& target, const Tensor& memory, const Tensor& source, Cache* cache,
                    Caller) const {
  const Scope scope(*this);
  const Index length = target.size(-1);
  const Index seen = advance(cache, length);
  return decoder(target_embedding(target, seen), Mask::causal(length, seen + length), memory,
                 Mask::padding(source, config.padding), cache);
}

Tensor Bart::next_logits(const Tensor& source, const Tensor& target, Cache& cache) const {
  return next_logits_from_cache(*this, source, target, cache);
}

Members Bart::members() const {
  return {{"source_embedding", source_embedding},
          {"encoder", encoder},
          {"target_embedding", target_embedding},
          {"decoder", decoder},
          {"output", output}};
}

}  // namespace gradus
