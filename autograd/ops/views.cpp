// A view only moves numbers about, so its rule moves the gradient back.
#include "autograd/ops/views.hpp"

#include "autograd/checks.hpp"
#include "autograd/create.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {
namespace {

// Replaces a size of -1.
Shape resolve(const Shape& wanted, const Shape& from) {
  Shape shape = wanted;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != -1) continue;
    const Index others = shape.with(axis, 1).count();
    if (others > 0) shape[axis] = from.count() / others;
    break;
  }
  bool fits = shape.count() == from.count();
  for (const Index size : shape) fits &= size >= 0;
  if (!fits) {
    fail("reshape",
         fmt::format("cannot arrange the {} elements of {} as {}", from.count(), from, wanted));
  }
  return shape;
}

// The reverse of slice: `part` in its place in a tensor of `shape`, with zeros elsewhere.
Tensor unslice(const Tensor& part, const Shape& shape, int axis, Index begin, Index end,
               Index step) {
  const Array whole = zeros(shape, part.dtype()).array();
  kernels::copy(part.array(), whole.view(whole.layout.sliced(axis, begin, end, step)));
  return record("unslice", whole,
                {part, [=](const Tensor& grad) { return slice(grad, axis, begin, end, step); }});
}

}  // namespace

Tensor reshape(const Tensor& x, const Shape& shape, Caller) {
  check_defined("reshape", x);
  const Array view = kernels::reshape(x.array(), resolve(shape, x.shape()));
  return record("reshape", view,
                {x, [old = x.shape()](const Tensor& grad) { return reshape(grad, old); }});
}

Tensor unsqueeze(const Tensor& x, int axis, Caller caller) {
  check_defined("unsqueeze", x);
  const int rank = x.rank();
  const int at = axis < 0 ? axis + rank + 1 : axis;
  if (at < 0 || at > rank) {
    fail("unsqueeze", fmt::format("cannot add an axis {} to the shape {}", axis, x.shape()));
  }
  return reshape(x, join(join(x.shape().axes(0, at), {1}), x.shape().axes(at, rank)), caller);
}

Tensor squeeze(const Tensor& x, int axis, Caller caller) {
  const int at = check_axis("squeeze", x, axis);
  if (x.shape()[at] != 1) {
    fail("squeeze", fmt::format("axis {} of {} does not have size 1", axis, x.shape()));
  }
  return reshape(x, join(x.shape().axes(0, at), x.shape().axes(at + 1, x.rank())), caller);
}

Tensor transpose(const Tensor& x, int first, int second, Caller) {
  const int a = check_axis("transpose", x, first);
  const int b = check_axis("transpose", x, second);
  const Array view = x.array().view(x.array().layout.transposed(a, b));
  return record("transpose", view,
                {x, [a, b](const Tensor& grad) { return transpose(grad, a, b); }});
}

Tensor permute(const Tensor& x, const Shape& order, Caller) {
  Shape axes;
  unsigned seen = 0;  // one bit for each axis
  for (const Index axis : order) {
    axes.push_back(check_axis("permute", x, static_cast<int>(axis)));
    seen |= 1U << axes.back();
  }
  if (order.rank() != x.rank() || seen + 1 != 1U << x.rank()) {
    fail("permute", fmt::format("{} does not name each axis of {} once", order, x.shape()));
  }
  const Array view = x.array().view(x.array().layout.permuted(axes));
  return record("permute", view,
                {x, [axes](const Tensor& grad) { return permute(grad, inverse(axes)); }});
}

Tensor slice(const Tensor& x, int axis, Index begin, Index end, Index step, Caller) {
  const int at = check_axis("slice", x, axis);
  const Index size = x.shape()[at];
  const Index first = begin < 0 ? begin + size : begin;
  const Index last = end < 0 ? end + size : end;
  if (first < 0 || last < first || last > size) {
    fail("slice",
         fmt::format("axis {} of {} has no range from {} up to {}", axis, x.shape(), begin, end));
  }
  if (step < 1) fail("slice", fmt::format("the step must be at least 1, not {}", step));
  const Array view = x.array().view(x.array().layout.sliced(at, first, last, step));
  return record("slice", view, {x, [=, shape = x.shape()](const Tensor& grad) {
                                  return unslice(grad, shape, at, first, last, step);
                                }});
}

Tensor select(const Tensor& x, int axis, Index position, Caller caller) {
  const Index size = x.shape()[check_axis("select", x, axis)];
  if (position < -size || position >= size) {
    fail("select", fmt::format("axis {} of {} has no position {}", axis, x.shape(), position));
  }
  const Index at = position < 0 ? position + size : position;
  return squeeze(slice(x, axis, at, at + 1, 1, caller), axis, caller);
}

// The engine sums the gradient over the repeats, as it does for every broadcast.
Tensor expand(const Tensor& x, const Shape& shape, Caller) {
  check_defined("expand", x);
  bool fits = broadcast(x.shape(), shape) == shape;
  for (const Index size : shape) fits &= size >= 0;
  if (!fits) {
    fail("expand", fmt::format("cannot broadcast {} to {}", x.shape(), shape),
         "only axes of size 1, and new ones at the front, can be repeated");
  }
  const Array view = x.array().view(x.array().layout.expanded(shape));
  return record("expand", view, {x, [](const Tensor& grad) { return grad; }});
}

Tensor detach(const Tensor& x, Caller) {
  check_defined("detach", x);
  return record("detach", x.array(), x);
}

Tensor clone(const Tensor& x, Caller) {
  check_defined("clone", x);
  return record("clone", kernels::clone(x.array()), {x, [](const Tensor& grad) { return grad; }});
}

Tensor contiguous(const Tensor& x, Caller caller) {
  check_defined("contiguous", x);
  return x.array().layout.is_contiguous() ? x : clone(x, caller);
}

// The engine converts the gradient back. Ids have none.
Tensor to(const Tensor& x, DType dtype, Caller) {
  check_defined("to", x);
  if (x.dtype() == dtype) return x;
  const Array converted = kernels::to(x.array(), dtype);
  if (dtype == int32) return record("to", converted, x);
  return record("to", converted, {x, [](const Tensor& grad) { return grad; }});
}

}  // namespace gradus
