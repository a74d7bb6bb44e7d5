#include "autograd/ops/reductions.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/arithmetic.hpp"
#include "autograd/ops/comparisons.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {
namespace {

// For x of shape [2, 3, 4] and axis 1:
struct Reduction {
  Shape kept;       // [2, 1, 4]
  Shape result;     // [2, 4], or the same as `kept` with keepdim
  Shape order;      // [0, 2, 1]: the other axes, then the reduced ones
  Index count = 1;  // 3 numbers go into each result
};

Reduction plan(std::string_view op, const Tensor& x, const Axes& axes, bool keepdim) {
  check_numbers(op, x);
  bool named[max_rank] = {};
  for (const int axis : axes.list) {
    if (std::exchange(named[check_axis(op, x, axis)], true)) {
      fail(op, fmt::format("axis {} of {} is named twice", axis, x.shape()));
    }
  }
  Reduction reduction;
  Shape reduced_axes;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool reduced = named[axis] || axes.list.empty();
    const Index size = reduced ? 1 : x.shape()[axis];
    reduction.kept.push_back(size);
    if (!reduced || keepdim) reduction.result.push_back(size);
    if (reduced) reduction.count *= x.shape()[axis];
    (reduced ? reduced_axes : reduction.order).push_back(axis);
  }
  reduction.order = join(reduction.order, reduced_axes);
  return reduction;
}

void check_not_empty(std::string_view op, const Tensor& x, const Reduction& reduction) {
  if (reduction.count == 0)
    fail(op, fmt::format("an axis of {} is empty, so there is nothing to choose", x.shape()));
}

// Each element counts once in its sum, so each gets that sum's gradient.
Tensor sum_as(const Tensor& x, const Shape& kept, const Shape& result) {
  const Array total = kernels::reshape(kernels::sum(x.array(), kept), result);
  return record("sum", total, {x, [kept, shape = x.shape()](const Tensor& grad) {
                                 return expand(reshape(grad, kept), shape);
                               }});
}

// Only the element that wins matters, so it gets the gradient. Ties share it equally.
Tensor extreme(std::string_view op, Array (*kernel)(const Array&, const Shape&), const Tensor& x,
               const Reduction& reduction) {
  check_not_empty(op, x, reduction);
  const Array best = kernels::reshape(kernel(x.array(), reduction.kept), reduction.result);
  const auto rule = [x, kept = reduction.kept](const Tensor& grad, const Tensor& y) {
    const Tensor winners = x == reshape(y, kept);
    return winners * (reshape(grad, kept) / sum_to_size(winners, kept));
  };
  return record(op, best, {x, rule});
}

}  // namespace

Tensor sum(const Tensor& x, const Axes& axes, bool keepdim, Caller) {
  const Reduction reduction = plan("sum", x, axes, keepdim);
  return sum_as(x, reduction.kept, reduction.result);
}

Tensor sum_to_size(const Tensor& x, const Shape& shape, Caller) {
  check_numbers("sum_to_size", x);
  if (x.shape() == shape) return x;
  if (broadcast(shape, x.shape()) != x.shape()) {
    fail("sum_to_size", fmt::format("{} is not a broadcast of {}", x.shape(), shape));
  }
  Shape kept;
  while (kept.rank() + shape.rank() < x.rank()) kept.push_back(1);
  return sum_as(x, join(kept, shape), shape);
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepdim, Caller caller) {
  const auto count = static_cast<double>(plan("mean", x, axes, keepdim).count);
  return sum(x, axes, keepdim, caller) / count;
}

Tensor variance(const Tensor& x, const Axes& axes, bool keepdim, Caller) {
  plan("variance", x, axes, keepdim);
  const Tensor deviation = x - mean(x, axes, true);
  return mean(deviation * deviation, axes, keepdim);
}

Tensor max(const Tensor& x, const Axes& axes, bool keepdim, Caller) {
  return extreme("max", kernels::max, x, plan("max", x, axes, keepdim));
}

Tensor min(const Tensor& x, const Axes& axes, bool keepdim, Caller) {
  return extreme("min", kernels::min, x, plan("min", x, axes, keepdim));
}

Tensor argmax(const Tensor& x, const Axes& axes, bool keepdim, Caller) {
  const Reduction reduction = plan("argmax", x, axes, keepdim);
  check_not_empty("argmax", x, reduction);
  const Array reduced_last = x.array().view(x.array().layout.permuted(reduction.order));
  const Array rows = kernels::reshape(reduced_last, {reduction.kept.count(), reduction.count});
  return record("argmax", kernels::reshape(kernels::argmax(rows), reduction.result), x);
}

}  // namespace gradus
