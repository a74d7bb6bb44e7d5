#include "autograd/array.hpp"

#include <algorithm>

#include "autograd/error.hpp"

namespace gradus {

std::string to_string(DType dtype) {
  if (dtype == int32) return "int32";
  return dtype == float32 ? "float32" : "float64";
}

Array Array::empty(const Shape& shape, DType dtype) {
  constexpr Index most_elements = Index{1} << 34;
  if (std::any_of(shape.begin(), shape.end(), [](Index size) { return size < 0; })) {
    fail("tensor", fmt::format("the shape {} has a negative size", shape));
  }
  const Index count = shape.count();
  if (count > most_elements) {
    fail("tensor", fmt::format("{} is past the limit of {} elements", shape, most_elements));
  }
  return {std::make_shared<Storage>(count * bytes_of(dtype)), Layout::contiguous(shape), dtype};
}

Array Array::empty_like(const Shape& shape, DType dtype, const Layout& pattern) {
  Array array = empty(shape, dtype);
  if (!pattern.is_contiguous()) array.layout = Layout::ordered_like(shape, pattern);
  return array;
}

}  // namespace gradus
