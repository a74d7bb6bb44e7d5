#include "autograd/shape.hpp"

#include "autograd/error.hpp"

namespace gradus {

Shape::Shape(std::initializer_list<Index> sizes) {
  for (const Index size : sizes) push_back(size);
}

Index Shape::count() const {
  Index count = 1;
  for (int axis = 0; axis < rank_; ++axis) {
    if (__builtin_mul_overflow(count, sizes_[axis], &count)) {
      fail("shape", fmt::format("{} has too many elements to count", *this));
    }
  }
  return count;
}

void Shape::push_back(Index size) {
  if (rank_ == max_rank) fail("shape", fmt::format("a tensor has at most {} axes", max_rank));
  sizes_[rank_++] = size;
}

Shape Shape::axes(int first, int last) const {
  Shape part;
  for (int axis = first; axis < last; ++axis) part.push_back(sizes_[axis]);
  return part;
}

Shape Shape::with(int axis, Index size) const {
  Shape changed = *this;
  changed[axis] = size;
  return changed;
}

bool Shape::operator==(const Shape& other) const {
  bool same = rank_ == other.rank_;
  for (int axis = 0; axis < rank_; ++axis) same &= sizes_[axis] == other.sizes_[axis];
  return same;
}

Shape join(const Shape& front, const Shape& back) {
  Shape joined = front;
  for (const Index size : back) joined.push_back(size);
  return joined;
}

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  Shape result = a.rank() >= b.rank() ? a : b;
  const Shape& shorter = a.rank() >= b.rank() ? b : a;
  const int missing = result.rank() - shorter.rank();
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    Index& size = result[missing + axis];
    if (size == 1) size = shorter[axis];
    if (shorter[axis] != size && shorter[axis] != 1) return std::nullopt;
  }
  return result;
}

std::string to_string(const Shape& shape) {
  std::string text = "[";
  for (int axis = 0; axis < shape.rank(); ++axis) {
    text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
  }
  return text + "]";
}

}  // namespace gradus
