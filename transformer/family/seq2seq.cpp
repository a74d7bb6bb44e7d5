#include "transformer/family/seq2seq.hpp"

#include <cmath>

namespace gradus {
namespace {

// The encoder's last state becomes the decoder's first, so the two must be of one shape.
ModelConfig checked_for_seq2seq(const ModelConfig& config) {
  if (checked(config).d_model % 2 != 0) {
    fail("model", fmt::format("a recurrent model needs an even d_model, not {}", config.d_model),
         "each of the encoder's two directions gets half");
  }
  if (config.encoder_layers != config.decoder_layers) {
    fail("model", fmt::format("{} encoder layers cannot hand their states to {} decoder layers",
                              config.encoder_layers, config.decoder_layers));
  }
  if (config.positions)
    fail("model", "a recurrent model adds no positions, so it cannot use config.positions");
  return config;
}

}  // namespace

Seq2Seq::Seq2Seq(const ModelConfig& config, Seq2SeqOptions options, Caller)
    : config(checked_for_seq2seq(config)),
      source_embedding(config.vocabulary, config.d_model, 1 / std::sqrt(config.d_model)),
      encoder(options.cell, config.d_model, config.d_model / 2,
              {.layers = config.encoder_layers, .bidirectional = true, .dropout = config.dropout}),
      target_embedding(config.vocabulary, config.d_model, 1 / std::sqrt(config.d_model)),
      decoder(options.cell, config.d_model, config.d_model,
              {.layers = config.decoder_layers, .dropout = config.dropout}),
      dropout(config.dropout),
      output(config) {
  if (options.attention) {
    cross_attention.emplace(config);
    combine.emplace(2 * config.d_model, config.d_model);
  }
  if (config.tie_weights) output.weight = target_embedding.weight = source_embedding.weight;
}

Tensor Seq2Seq::forward(const Tensor& source, const Tensor& target) const {
  const Scope scope(*this);
  auto [memory, state] = encode(source);  // memory is [batch, source_length, d_model]
  const Tensor hidden = decode(target, state, memory, source);
  return output(hidden);  // [batch, target_length, vocabulary]
}

// Scaled as in InputEmbedding. No positions are added: reading in order is what tells the order.
Tensor Seq2Seq::embed(const Embedding& table, const Tensor& ids) const {
  return dropout(table(ids) * std::sqrt(config.d_model));
}

RecurrentOutput Seq2Seq::encode(const Tensor& source, Caller) const {
  const Scope scope(*this);
  return encoder(embed(source_embedding, source), source != config.padding);
}

// There is no causal mask: a step cannot see what has not been read yet.
Tensor Seq2Seq::decode(const Tensor& target, RecurrentState& state, const Tensor& memory,
                       const Tensor& source, Cache* cache, Caller) const {
  const Scope scope(*this);
  const auto [hidden, last_state] = decoder(embed(target_embedding, target), {}, state);
  state = last_state;
  // Without attention, all that the decoder ever knows of the source is its first state.
  if (!cross_attention || !combine) return dropout(hidden);

  const Mask mask = Mask::padding(source, config.padding);
  const Tensor found = (*cross_attention)(hidden, memory, mask, cache);
  return dropout(tanh((*combine)(concatenate({hidden, found}, -1))));
}

// Where a transformer caches keys and values for every token so far, this needs only its state.
Tensor Seq2Seq::next_logits(const Tensor& source, const Tensor& target, Cache& cache) const {
  const Scope scope(*this);
  std::vector<Tensor>& encoded = cache.of_source[this];
  RecurrentState& state = cache.saved[this];
  if (encoded.empty()) {
    const RecurrentOutput read = encode(source);
    encoded = {read.outputs, source};
    state = read.state;
  }
  const Tensor unseen = slice(target, 1, cache.length, target.size(1));
  cache.length = target.size(1);
  const Tensor hidden = decode(unseen, state, encoded[0], encoded[1], &cache);
  return output(select(hidden, 1, -1));
}

Members Seq2Seq::members() const {
  return {{"source_embedding", source_embedding},
          {"encoder", encoder},
          {"target_embedding", target_embedding},
          {"decoder", decoder},
          {"cross_attention", cross_attention},
          {"combine", combine},
          {"dropout", dropout},
          {"output", output}};
}

}  // namespace gradus
