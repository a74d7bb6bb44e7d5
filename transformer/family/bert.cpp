#include "transformer/family/bert.hpp"

namespace gradus {

Bert::Bert(const ModelConfig& config, Index context_length, Caller)
    : config(checked(config)),
      embedding(config, context_length),
      encoder(config),
      transform(config.d_model, config.d_model),
      transform_norm(config.d_model, config.norm_epsilon),
      output(config) {
  if (config.tie_weights) output.weight = embedding.tokens.weight;
}

Tensor Bert::encode(const Tensor& ids, Caller) const {
  const Scope scope(*this);
  return encoder(embedding(ids), Mask::padding(ids, config.padding));
}

Tensor Bert::guess(const Tensor& hidden, Caller) const {
  const Scope scope(*this);
  const Tensor transformed = activate(transform(hidden), config.activation);
  return output(transform_norm(transformed));
}

Tensor Bert::forward(const Tensor&, const Tensor& target) const {
  const Scope scope(*this);
  return guess(encode(target));  // [batch, length, vocabulary]
}

Tensor Bert::next_logits(const Tensor&, const Tensor&, Cache&) const {
  fail("decoding", "BERT fills gaps in a text, and cannot continue one",
       "put the mask token in the text, and read the logits at its position");
}

Members Bert::members() const {
  return {{"embedding", embedding},
          {"encoder", encoder},
          {"transform", transform},
          {"transform_norm", transform_norm},
          {"output", output}};
}

ModelConfig bert_config(Index vocabulary, Index d_model, Index heads, Index layers) {
  return {.vocabulary = vocabulary,
          .d_model = d_model,
          .heads = heads,
          .encoder_layers = layers,
          .decoder_layers = 0,
          .tie_weights = true,
          .activation = Activation::gelu};
}

}  // namespace gradus
