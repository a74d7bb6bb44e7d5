#include "autograd/create.hpp"

#include <cmath>

#include "autograd/context.hpp"
#include "autograd/error.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {
namespace {

// A tensor whose nth element, counting row after row, is value(n).
template <class Value>
Tensor generate(const Shape& shape, DType dtype, Value value) {
  const Array array = Array::empty(shape, dtype);
  kernels::with_type(dtype, [&]<class T>(T) {
    T* elements = array.data<T>();
    for (Index n = 0, count = shape.count(); n < count; ++n) elements[n] = static_cast<T>(value(n));
  });
  return Tensor(array);
}

template <class T>
Tensor from_values(std::string_view op, const std::vector<T>& values, const Shape& shape,
                   DType dtype) {
  if (std::ssize(values) != shape.count()) {
    fail(op, fmt::format("{} values do not fill the shape {}", values.size(), shape));
  }
  return generate(shape, dtype, [&](Index n) { return values[n]; });
}

}  // namespace

Nested::Nested(std::initializer_list<Nested> items) : shape{std::ssize(items)} {
  if (items.size() == 0) return;
  const Shape& first = items.begin()->shape;
  shape = join(shape, first);
  for (const Nested& item : items) {
    if (item.shape != first) problem = fmt::format("rows of shapes {} and {}", first, item.shape);
    if (!item.problem.empty()) problem = item.problem;
    values.insert(values.end(), item.values.begin(), item.values.end());
  }
}

Tensor tensor(const Nested& numbers, DType dtype, Caller) {
  if (!numbers.problem.empty()) fail("tensor", "cannot line up " + numbers.problem);
  return tensor(numbers.values, numbers.shape, dtype);
}

Tensor tensor(const std::vector<double>& values, const Shape& shape, DType dtype, Caller) {
  for (const double value : values) {
    if (dtype == int32 && !(value == std::trunc(value) && std::abs(value) < 0x1p31)) {
      fail("tensor", fmt::format("{} is not a whole number that fits an int32 id", value));
    }
  }
  return from_values("tensor", values, shape, dtype);
}

Tensor token_ids(const Nested& ids, Caller) { return tensor(ids, int32); }

Tensor token_ids(const std::vector<int>& ids, const Shape& shape, Caller) {
  return from_values("token_ids", ids, shape, int32);
}

Tensor full(const Shape& shape, double value, DType dtype, Caller) {
  const Array array = Array::empty(shape, dtype);
  kernels::fill(array, value);
  return Tensor(array);
}

Tensor zeros(const Shape& shape, DType dtype, Caller) { return full(shape, 0, dtype); }

Tensor ones(const Shape& shape, DType dtype, Caller) { return full(shape, 1, dtype); }

Tensor arange(Index count, DType dtype, Caller) {
  return generate({count}, dtype, [](Index n) { return n; });
}

Tensor eye(Index size, DType dtype, Caller) {
  return generate({size, size}, dtype, [&](Index n) { return n / size == n % size; });
}

Tensor rand(const Shape& shape, DType dtype, Caller) {
  // Cut to float32's 24 bits, so that rounding cannot turn a value just below 1 into 1.
  return generate(shape, dtype,
                  [](Index) { return std::floor(context.random.uniform() * 0x1p24) * 0x1p-24; });
}

Tensor randn(const Shape& shape, DType dtype, Caller) {
  return generate(shape, dtype, [](Index) { return context.random.normal(); });
}

Tensor randint(Index limit, const Shape& shape, Caller) {
  return generate(shape, int32, [&](Index) { return context.random.integer(limit); });
}

}  // namespace gradus
