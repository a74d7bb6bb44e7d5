#include "transformer/positions.hpp"

#include <cmath>

#include "autograd/create.hpp"
#include "autograd/error.hpp"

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

}  // namespace gradus
