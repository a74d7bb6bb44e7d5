#include "transformer/embeddings.hpp"

#include <cmath>

#include "nn/initialize.hpp"
#include "transformer/positions.hpp"

namespace gradus {

InputEmbedding::InputEmbedding(const ModelConfig& config, Caller)
    : tokens(config.vocabulary, config.d_model, 1 / std::sqrt(config.d_model)),
      dropout(config.dropout),
      make_positions(
          config.positions
              ? config.positions
              : [](Index length,
                   Index d_model) { return sinusoidal_positions(length, d_model, float64); }),
      early_positions(make_positions(1024, config.d_model)) {
  if (early_positions.shape() != Shape{1024, config.d_model} || early_positions.needs_grad()) {
    fail("model",
         fmt::format("config.positions must give a constant [1024, {}] when asked for it, not {}{}",
                     config.d_model, early_positions.shape(),
                     early_positions.needs_grad() ? " that needs a gradient" : ""),
         "to learn the positions, make them a parameter of a module of your own");
  }
}

Tensor InputEmbedding::operator()(const Tensor& ids, Index first, Caller) const {
  const Scope scope(*this);
  const Index d_model = tokens.weight.size(1);
  const Index end = first + ids.size(-1);
  const Tensor table =
      end <= early_positions.size(0) ? early_positions : make_positions(end, d_model);
  const Tensor positions = gradus::to(slice(table, 0, first, end), tokens.weight.dtype());

  // The table starts small, as an output layer's weight should. √d_model brings its rows up to the
  // size of the positions, so that neither drowns the other.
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
