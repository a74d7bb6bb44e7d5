#include "autograd/checks.hpp"

#include "autograd/kernels/kernels.hpp"
#include "autograd/observer.hpp"

namespace gradus {

Shape position_of(Index nth, const Shape& shape) {
  Shape position = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    position[axis] = nth % shape[axis];
    nth /= shape[axis];
  }
  return position;
}

std::string describe(const Tensor& x) {
  const std::string kind = fmt::format("{} {}", x.dtype(), x.shape());
  return x.name().empty() ? kind : fmt::format("{} ({})", x.name(), kind);
}

void fail_undefined(std::string_view op) {
  fail(op, "this Tensor is undefined: nothing was assigned to it, or it was moved from");
}

void check_defined(std::string_view op, const Tensor& x) {
  if (!x.defined()) fail_undefined(op);
  if (context.observer == nullptr) return;
  for (Observer* observer : observers()) observer->on_check();
}

void check_numbers(std::string_view op, const Tensor& x) {
  check_defined(op, x);
  if (x.dtype() == int32) {
    fail(op, fmt::format("needs float32 or float64 numbers, but got the ids {}", describe(x)),
         "look ids up with embedding(table, ids), or convert them with to(ids, float32)");
  }
}

void check_ids(std::string_view op, const Tensor& x) {
  check_defined(op, x);
  if (x.dtype() != int32) {
    fail(op, fmt::format("needs int32 ids, but got {}", describe(x)),
         "make ids with token_ids({...}), or convert with to(x, int32)");
  }
}

void check_ids(std::string_view op, const Tensor& x, Index limit, std::optional<int> ignored) {
  check_ids(op, x);
  const Index bad = kernels::first_bad_id(x.array(), limit, ignored ? *ignored : INT64_MAX);
  if (bad >= 0) {
    fail(op, fmt::format("the id {} at position {} is outside the range 0 to {}", x.ids()[bad],
                         position_of(bad, x.shape()), limit - 1));
  }
}

int check_axis(std::string_view op, const Tensor& x, int axis) {
  check_defined(op, x);
  const int rank = x.rank();
  if (axis < -rank || axis >= rank) {
    fail(op, fmt::format("a tensor of shape {} has no axis {}", x.shape(), axis),
         "axes count from 0 at the front, or from -1 at the back");
  }
  return axis < 0 ? axis + rank : axis;
}

Shape check_broadcast(std::string_view op, const Shape& a, const Shape& b) {
  const std::optional<Shape> shape = broadcast(a, b);
  if (!shape) {
    fail(op, fmt::format("the shapes {} and {} do not broadcast", a, b),
         "lined up at their right ends, sizes must be equal or 1; unsqueeze(x, axis) adds a 1");
  }
  return *shape;
}

void check_elementwise(std::string_view op, const Tensor& a, const Tensor& b) {
  check_numbers(op, a);
  check_numbers(op, b);
  check_broadcast(op, a.shape(), b.shape());
}

}  // namespace gradus
