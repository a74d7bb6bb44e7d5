// Arithmetic and comparisons. Each is a formula for one element; map.hpp has the loop around it.
#include "autograd/kernels/map.hpp"

namespace gradus::kernels {

Array add(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return a + b; }, x, y);
}

Array subtract(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return a - b; }, x, y);
}

Array multiply(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return a * b; }, x, y);
}

Array divide(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return a / b; }, x, y);
}

Array negate(const Array& x) {
  return map(new_array, [](auto a) { return -a; }, x);
}

void add_to(const Array& total, const Array& x) {
  const bool has_gaps = !total.layout.permuted(total.layout.memory_order()).is_contiguous();
  if (has_gaps) return copy(add(total, x), total);
  map(total, [](auto a, auto b) { return a + b; }, total, x);
}

Array less(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return choose(a < b, 1, 0); }, x, y);
}

Array less_equal(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return choose(a <= b, 1, 0); }, x, y);
}

Array equal(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return choose(a == b, 1, 0); }, x, y);
}

// Not `!=`: some versions of xsimd make that false for NaN.
Array not_equal(const Array& x, const Array& y) {
  return map(new_array, [](auto a, auto b) { return choose(a == b, 0, 1); }, x, y);
}

Array where(const Array& condition, const Array& x, const Array& y) {
  return map(
      new_array, [](auto c, auto a, auto b) { return choose(c == 0, b, a); }, condition, x, y);
}

}  // namespace gradus::kernels
