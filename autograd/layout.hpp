// Layout: where each element of an N-dimensional array lies in a flat buffer. Element [i, j] is at
// offset + i·strides[0] + j·strides[1], so a transpose, a slice or a broadcast is only a different
// layout over the same numbers. Read array.hpp next.
#pragma once

#include <optional>

#include "autograd/shape.hpp"

namespace gradus {

// The functions here trust their arguments: ops/views.cpp checks what users pass.
struct Layout {
  Shape shape;
  Shape strides;  // how many elements to skip for one step along each axis
  Index offset = 0;

  // Row after row with no gaps: [2, 3, 4] gets the strides [12, 4, 1].
  static Layout contiguous(const Shape& shape);
  // No gaps either, but with the axes nested in memory in the same order as those of `pattern`.
  static Layout ordered_like(const Shape& shape, const Layout& pattern);

  bool is_contiguous() const;
  bool repeats() const;        // do two positions share one element, as after a broadcast?
  Shape memory_order() const;  // the axes, from the longest stride to the shortest

  Layout permuted(const Shape& order) const;  // axis i of the result is axis order[i] of this
  Layout transposed(int first, int second) const;
  Layout sliced(int axis, Index begin, Index end, Index step = 1) const;
  Layout expanded(const Shape& target) const;
  std::optional<Layout> reshaped(const Shape& target) const;  // nothing if no strides can do it
};

Shape inverse(const Shape& order);  // the permutation that undoes `order`

}  // namespace gradus
