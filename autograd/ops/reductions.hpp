// Reductions: many numbers become one. sum(x) adds everything, sum(x, -1) adds along the last axis,
// and sum(x, {0, 1}) along two. With `keepdim`, a reduced axis stays, with size 1, so that the
// result broadcasts against x.
#pragma once

#include <initializer_list>
#include <vector>

#include "autograd/tensor.hpp"

namespace gradus {

struct Axes {
  Axes() = default;  // all of them
  Axes(int axis) : list{axis} {}
  Axes(std::initializer_list<int> axes) : list(axes) {}

  std::vector<int> list;
};

Tensor sum(const Tensor& x, const Axes& axes = {}, bool keepdim = false, Caller = {});
Tensor mean(const Tensor& x, const Axes& axes = {}, bool keepdim = false, Caller = {});
Tensor max(const Tensor& x, const Axes& axes = {}, bool keepdim = false, Caller = {});
Tensor min(const Tensor& x, const Axes& axes = {}, bool keepdim = false, Caller = {});

// The mean squared distance from the mean. It divides by n, as layer norm does, not by n − 1.
Tensor variance(const Tensor& x, const Axes& axes = {}, bool keepdim = false, Caller = {});

// The position of the first maximum, as ids. Over several axes, it counts row after row.
Tensor argmax(const Tensor& x, const Axes& axes = {}, bool keepdim = false, Caller = {});

// The reverse of broadcasting: sums over the axes along which `shape` was repeated to make x.
Tensor sum_to_size(const Tensor& x, const Shape& shape, Caller = {});

}  // namespace gradus
