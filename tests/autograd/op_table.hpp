// The table of ops. Each row draws a random call of its op, and says with plain loops what the
// result must be. ops.cpp puts every row through every check, so a new op needs only a new row.
#pragma once

#include <cstdint>
#include <string>

#include "tests/autograd/plain.hpp"

namespace gradus {

enum class Size : std::uint8_t {
  tiny,     // small enough for a whole Jacobian
  awkward,  // empty axes, axes of 1, and lengths that end anywhere within a vector
  large,    // enough for the kernels to work in blocks and on several threads
};

struct Draw : Random {
  Size size;

  Shape shape(int least_rank = 0, Index least_size = 0);
  Shape part_of(const Shape& shape);  // one that broadcasts to `shape`
  int axis(const Shape& shape) { return static_cast<int>(integer(shape.rank())); }
  int either_end(int axis, int rank) { return coin() ? axis : axis - rank; }
  bool coin() { return integer(2) == 0; }
};

using Tensors = const std::vector<Tensor>&;
using Plains = const std::vector<Plain>&;

struct Call {
  std::vector<Shape> shapes;  // of the inputs
  std::function<Tensor(Tensors)> op;
  std::function<Plain(Plains)> expected;
  double lowest_input = -2;
};

struct OpCase {
  std::string name;
  std::function<Call(Draw&)> draw;
  int order = 2;  // how many times it can be differentiated
};

const std::vector<OpCase>& op_table();

}  // namespace gradus
