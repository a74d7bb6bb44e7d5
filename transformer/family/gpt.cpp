#include "transformer/family/gpt.hpp"

namespace gradus {
namespace {

ModelConfig as_one_stack(ModelConfig config) {
  config.encoder_layers = config.decoder_layers;
  return config;
}

}  // namespace

Gpt::Gpt(const ModelConfig& config, Index context_length, int end, Caller)
    : config(checked(config)),
      end(end),
      embedding(config, context_length),
      decoder(as_one_stack(config)),
      output(config) {
  output.bias = Tensor();
  if (config.tie_weights) output.weight = embedding.tokens.weight;
}

Tensor Gpt::forward(const Tensor&, const Tensor& target) const {
  const Scope scope(*this);
  return output(decode(target));  // [batch, length, vocabulary]
}

Tensor Gpt::decode(const Tensor& ids, Cache* cache, Caller) const {
  const Scope scope(*this);
  const Index length = ids.size(-1);
  const Index seen = advance(cache, length);
  return decoder(embedding(ids, seen), Mask::causal(length, seen + length), cache);
}

Tensor Gpt::next_logits(const Tensor&, const Tensor& target, Cache& cache) const {
  const Scope scope(*this);
  const Index length = target.size(1);
  Index first = cache.length;
  if (length > embedding.context_length()) {
    // Only the latest tokens fit. Each has moved to a new position, so the cache is of no use.
    first = length - embedding.context_length();
    cache = {};
  }
  const Tensor hidden = decode(slice(target, 1, first, length), &cache);
  return output(select(hidden, 1, -1));
}

Conventions Gpt::conventions() const {
  return {.has_encoder = false, .padding = no_token, .start = no_token, .end = end};
}

Members Gpt::members() const {
  return {{"embedding", embedding}, {"decoder", decoder}, {"output", output}};
}

ModelConfig gpt_config(Index vocabulary, Index d_model, Index heads, Index layers) {
  return {.vocabulary = vocabulary,
          .d_model = d_model,
          .heads = heads,
          .encoder_layers = 0,
          .decoder_layers = layers,
          .pre_norm = true,
          .tie_weights = true,
          .activation = Activation::gelu};
}

}  // namespace gradus
