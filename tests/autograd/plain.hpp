// Plain: numbers in a std::vector, with the slowest and most obvious loops. The tests compare the
// kernels with these, so nothing here calls one.
#pragma once

#include "tests/autograd/helpers.hpp"

namespace gradus {

struct Plain {
  Shape shape;
  Values values;  // row after row

  // The element at `position`, which may lie in any shape that this one broadcasts to.
  double operator[](const Shape& position) const;
  Tensor tensor(DType dtype = float64) const { return gradus::tensor(values, shape, dtype); }
};

Plain tabulate(const Shape& shape, const std::function<double(const Shape& position)>& value);

// Replaces each row along `axis` by change(row), or with `axes`, each group of elements by one.
Plain change_rows(const Plain& x, int axis, const std::function<Values(Values)>& change);
Plain reduce(const Plain& x, const std::vector<int>& axes, bool keepdim,
             double (*combine)(const Values&));

// Numbers from `low` to `high` in random order. They are all different and none is round, so a tiny
// nudge crosses no corner of relu or max. float32 holds them exactly.
Plain spread(const Shape& shape, Random& random, double low = -2, double high = 2);

// The same numbers in memory laid out at random: axes in any order, gaps full of NaN, an offset,
// and a stride of 0 along any axis on which they repeat.
Tensor scattered(const Plain& x, DType dtype, Random& random);

// The gradients when `incoming`, with its own strides, arrives at `output`.
std::vector<Tensor> pull_back(const Tensor& output, const Tensor& incoming,
                              const std::vector<Tensor>& inputs);

}  // namespace gradus
