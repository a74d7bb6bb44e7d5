#include "transformer/embeddings.hpp"

#include <cmath>

#include "nn/initialize.hpp"

namespace gradus {

InputEmbedding::InputEmbedding(const ModelConfig& config, Caller)
    : tokens(config.vocabulary, config.d_model, 1 / std::sqrt(config.d_model)),
      dropout(config.dropout),
      position_table(config.d_model, config.positions) {}

Tensor InputEmbedding::operator()(const Tensor& ids, Index first, Caller) const {
  const Scope scope(*this);
  const Index d_model = tokens.weight.size(1);
  const Tensor positions = position_table.rows(first, ids.size(-1), tokens.weight.dtype());

  // The tokens' table starts small, as an output layer's weight should. √d_model brings its rows up
  // to the size of the positions, so that neither drowns the other.
  const Tensor scaled = tokens(ids) * std::sqrt(d_model);
  observe("scaled", scaled);
  observe("positions", positions);
  return dropout(scaled + positions);
}

OutputLayer::OutputLayer(const ModelConfig& config, Caller)
    : weight(uniform_parameter({config.vocabulary, config.d_model}, 1 / std::sqrt(config.d_model))),
      bias(zeros({config.vocabulary}).requires_grad()) {}

Tensor OutputLayer::operator()(const Tensor& x, Caller) const {
  const Scope scope(*this);
  return bias.defined() ? linear(x, transpose(weight), bias) : matmul(x, transpose(weight));
}

}  // namespace gradus
