#include "transformer/embeddings.hpp"

#include <cmath>

#include "nn/initialize.hpp"
#include "transformer/positions.hpp"

namespace gradus {
namespace {

constexpr Index usual_length = 1024;

Tensor positions_table(const PositionsFunction& yours, Index length, Index d_model) {
  if (!yours) return sinusoidal_positions(length, d_model, float64);
  Tensor table = yours(length, d_model);
  if (table.shape() != Shape{length, d_model} || table.needs_grad()) {
    fail("model",
         fmt::format("config.positions must give a constant [{}, {}] when asked for it, not {}{}",
                     length, d_model, table.shape(),
                     table.needs_grad() ? " that needs a gradient" : ""),
         "to learn the positions, make them a parameter of a module of your own");
  }
  return table;
}

}  // namespace

InputEmbedding::InputEmbedding(const ModelConfig& config, Caller)
    : tokens(config.vocabulary, config.d_model, 1 / std::sqrt(config.d_model)),
      dropout(config.dropout),
      custom_positions(config.positions),
      early_positions(positions_table(custom_positions, usual_length, config.d_model)) {}

Tensor InputEmbedding::operator()(const Tensor& ids, Index first, Caller) const {
  const Scope scope(*this);
  const Index d_model = tokens.weight.size(1);
  const Index end = first + ids.size(-1);
  const Tensor table =
      end <= usual_length ? early_positions : positions_table(custom_positions, end, d_model);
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
