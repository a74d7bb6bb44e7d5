// Shape: how many entries a tensor has along each axis, such as [batch, length, d_model].
// Read layout.hpp next.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "autograd/format.hpp"

namespace gradus {

using Index = std::int64_t;  // a size, a position or a count of elements

constexpr int max_rank = 8;

// A short list of numbers, one for each axis. It lives inline, so making one allocates nothing.
class Shape {
 public:
  Shape() = default;  // no axes: the shape of a single number
  Shape(std::initializer_list<Index> sizes);

  int rank() const { return rank_; }
  Index count() const;  // the product of the sizes

  Index& operator[](int axis) { return sizes_[axis]; }
  Index operator[](int axis) const { return sizes_[axis]; }
  Index back() const { return sizes_[rank_ - 1]; }
  const Index* begin() const { return sizes_; }
  const Index* end() const { return sizes_ + rank_; }
  void push_back(Index size);

  Shape axes(int first, int last) const;   // only the axes from `first` up to, but not, `last`
  Shape with(int axis, Index size) const;  // a copy with one size changed
  bool operator==(const Shape& other) const;

 private:
  int rank_ = 0;
  Index sizes_[max_rank] = {};
};

Shape join(const Shape& front, const Shape& back);  // [2, 3] and [4] give [2, 3, 4]

// NumPy's rule: line the shapes up at their right ends; a missing axis, or one of size 1, is
// repeated to match the other. [2, 1, 4] and [3, 1] give [2, 3, 4]; [2] and [3] give nothing.
std::optional<Shape> broadcast(const Shape& a, const Shape& b);

std::string to_string(const Shape& shape);

}  // namespace gradus

template <>
struct fmt::formatter<gradus::Shape> : gradus::FormatWithToString {};
