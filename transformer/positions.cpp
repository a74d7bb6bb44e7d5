#include "transformer/positions.hpp"

#include <cmath>

#include "autograd/create.hpp"
#include "autograd/error.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {

// Columns 2i and 2i + 1 hold the sine and the cosine of position / 10000^(2i / d_model).
Tensor sinusoidal_positions(Index length, Index d_model, DType dtype, Caller) {
  if (length < 0 || d_model < 0)
    fail("positions", fmt::format("cannot make [{}, {}]", length, d_model));
  std::vector<double> table(length * d_model);
  for (Index column = 0; column < d_model; ++column) {
    const Index two_i = column - column % 2;
    const double slowness =
        std::pow(10000, static_cast<double>(two_i) / static_cast<double>(d_model));
    for (Index position = 0; position < length; ++position) {
      const double angle = static_cast<double>(position) / slowness;
      table[position * d_model + column] = column == two_i ? std::sin(angle) : std::cos(angle);
    }
  }
  return tensor(table, {length, d_model}, dtype);
}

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

PositionTable::PositionTable(Index d_model, PositionsFunction yours)
    : yours_(std::move(yours)), early_rows_(positions_table(yours_, usual_length, d_model)) {}

Tensor PositionTable::rows(Index first, Index count, DType dtype) const {
  const Index end = first + count;
  const Tensor table =
      end <= usual_length ? early_rows_ : positions_table(yours_, end, early_rows_.size(1));
  return to(slice(table, 0, first, end), dtype);
}

}  // namespace gradus
