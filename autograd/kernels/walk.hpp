// Walk: visits the elements of several equally shaped arrays together, whatever their strides. It
// hands out runs, in which each array's elements are evenly spaced, so the inner loop stays simple.
#pragma once

#include <algorithm>

#include "autograd/layout.hpp"

namespace gradus::kernels {

template <int N>
class Walk {
 public:
  // Follows the first array's order in memory. Axes that carry on from each other in every array
  // merge, so contiguous arrays make a single run.
  explicit Walk(const Layout (&layouts)[N]) {
    const Shape order = layouts[0].memory_order();
    for (int i = order.rank() - 1; i >= 0; --i) {
      const int axis = static_cast<int>(order[i]);
      const Index size = layouts[0].shape[axis];
      count *= size;
      if (size == 1) continue;
      bool merges = rank_ > 0;
      for (int n = 0; n < N && merges; ++n) {
        merges = layouts[n].strides[axis] == strides_[rank_ - 1][n] * sizes_[rank_ - 1];
      }
      if (merges) {
        sizes_[rank_ - 1] *= size;
      } else {
        for (int n = 0; n < N; ++n) strides_[rank_][n] = layouts[n].strides[axis];
        sizes_[rank_++] = size;
      }
    }
    for (int n = 0; n < N; ++n) step[n] = rank_ > 0 ? strides_[0][n] : 1;
  }

  // The same walk, at its first run, over only the elements from `begin` up to `end`.
  Walk over(Index begin, Index end) const {
    Walk part = *this;
    part.left_ = end - begin;
    for (int axis = 0; begin > 0; begin /= sizes_[axis++]) {
      part.position_[axis] = begin % sizes_[axis];
      for (int n = 0; n < N; ++n) part.start[n] += part.position_[axis] * strides_[axis][n];
    }
    part.length = std::min(part.left_, sizes_[0] - part.position_[0]);
    return part;
  }

  // Moves to the next run, carrying from axis to axis like an odometer.
  [[gnu::always_inline]] void next() {
    left_ -= length;
    length = left_ < sizes_[0] ? left_ : sizes_[0];
    if (position_[0] != 0) rewind(0);
    for (int axis = 1; axis < rank_; ++axis) {
      for (int n = 0; n < N; ++n) start[n] += strides_[axis][n];
      if (++position_[axis] < sizes_[axis]) break;
      rewind(axis);
    }
  }

  Index count = 1;      // elements in the whole walk
  Index length = 0;     // elements in this run; 0 when the walk is over
  Index start[N] = {};  // where the run begins in each array, from its first element
  Index step[N] = {};   // how far apart the run's elements are in each array

 private:
  void rewind(int axis) {
    for (int n = 0; n < N; ++n) start[n] -= position_[axis] * strides_[axis][n];
    position_[axis] = 0;
  }

  int rank_ = 0;  // the merged axes, innermost first
  Index sizes_[max_rank] = {1};
  Index strides_[max_rank][N] = {};
  Index position_[max_rank] = {};
  Index left_ = 0;
};

}  // namespace gradus::kernels
