#include "autograd/layout.hpp"

#include <utility>

namespace gradus {

Layout Layout::contiguous(const Shape& shape) {
  Layout layout{shape, shape, 0};
  Index stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    layout.strides[axis] = stride;
    stride *= shape[axis];
  }
  return layout;
}

Layout Layout::ordered_like(const Shape& shape, const Layout& pattern) {
  if (pattern.is_contiguous() || pattern.repeats()) return contiguous(shape);
  const Shape order = pattern.memory_order();
  return contiguous(contiguous(shape).permuted(order).shape).permuted(inverse(order));
}

bool Layout::is_contiguous() const {
  Index expected = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != expected) return false;
    expected *= shape[axis];
  }
  return true;
}

bool Layout::repeats() const {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] > 1 && strides[axis] == 0) return shape.count() > 0;
  }
  return false;
}

Shape Layout::memory_order() const {
  Shape order;
  for (int axis = 0; axis < shape.rank(); ++axis) {  // an insertion sort
    order.push_back(axis);
    for (int i = axis; i > 0 && strides[static_cast<int>(order[i - 1])] < strides[axis]; --i) {
      std::swap(order[i - 1], order[i]);
    }
  }
  return order;
}

Layout Layout::permuted(const Shape& order) const {
  Layout view = *this;
  for (int axis = 0; axis < order.rank(); ++axis) {
    const int from = static_cast<int>(order[axis]);
    view.shape[axis] = shape[from];
    view.strides[axis] = strides[from];
  }
  return view;
}

Layout Layout::transposed(int first, int second) const {
  Layout view = *this;
  std::swap(view.shape[first], view.shape[second]);
  std::swap(view.strides[first], view.strides[second]);
  return view;
}

Layout Layout::sliced(int axis, Index begin, Index end, Index step) const {
  Layout view = *this;
  view.shape[axis] = end > begin ? (end - begin - 1) / step + 1 : 0;
  if (view.shape[axis] > 1) view.strides[axis] *= step;
  if (view.shape.count() > 0) view.offset += begin * strides[axis];
  return view;
}

// A stride of 0 reads the same element again and again: that is all a broadcast is.
Layout Layout::expanded(const Shape& target) const {
  Layout view{target, target, offset};
  const int added = target.rank() - shape.rank();
  for (int axis = 0; axis < target.rank(); ++axis) {
    const bool repeated = axis < added || shape[axis - added] != target[axis];
    view.strides[axis] = repeated ? 0 : strides[axis - added];
  }
  return view;
}

// From the innermost axis outwards, each new axis is cut from a run of evenly spaced elements.
// When a run is too short it takes in the next old axis, which must carry on where the run ends.
std::optional<Layout> Layout::reshaped(const Shape& target) const {
  Layout view = contiguous(target);
  view.offset = offset;
  if (is_contiguous() || target.count() == 0) return view;

  int old_axis = shape.rank();
  Index run = 1;
  Index stride = 1;
  for (int axis = target.rank() - 1; axis >= 0; --axis) {
    while (run % target[axis] != 0) {
      --old_axis;
      if (shape[old_axis] == 1) continue;
      if (run == 1) stride = strides[old_axis];
      if (strides[old_axis] != run * stride) return std::nullopt;
      run *= shape[old_axis];
    }
    view.strides[axis] = stride;
    stride *= target[axis];
    run /= target[axis];
  }
  return view;
}

Shape inverse(const Shape& order) {
  Shape undone = order;
  for (int axis = 0; axis < order.rank(); ++axis) undone[static_cast<int>(order[axis])] = axis;
  return undone;
}

}  // namespace gradus
