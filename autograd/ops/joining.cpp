#include "autograd/ops/joining.hpp"

#include <algorithm>

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {

// Each part's gradient is its own slice of the whole's.
Tensor concatenate(const std::vector<Tensor>& parts, int axis, Caller) {
  if (parts.empty()) fail("concatenate", "there are no tensors to join");
  const Tensor& first = parts.front();
  const int at = check_axis("concatenate", first, axis);
  DType dtype = first.dtype();
  std::vector<Index> edges = {0};  // part i lies from edges[i] up to edges[i + 1]
  for (const Tensor& part : parts) {
    check_defined("concatenate", part);
    if (part.rank() != first.rank() || part.shape().with(at, 0) != first.shape().with(at, 0) ||
        (part.dtype() == int32) != (dtype == int32)) {
      fail(
          "concatenate",
          fmt::format("cannot join {} and {} along axis {}", describe(first), describe(part), axis),
          "the other axes must match, and ids cannot be mixed with numbers");
    }
    if (part.dtype() == float64) dtype = float64;
    edges.push_back(edges.back() + part.shape()[at]);
  }

  const Array whole = Array::empty(first.shape().with(at, edges.back()), dtype);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    kernels::copy(parts[i].array(), whole.view(whole.layout.sliced(at, edges[i], edges[i + 1])));
  }
  return record_jointly("concatenate", whole, parts, [at, edges](const Tensor& grad) {
    std::vector<Tensor> grads;
    for (std::size_t i = 1; i < edges.size(); ++i) {
      grads.push_back(slice(grad, at, edges[i - 1], edges[i]));
    }
    return grads;
  });
}

Tensor stack(const std::vector<Tensor>& parts, int axis, Caller caller) {
  if (parts.empty()) fail("stack", "there are no tensors to join");
  std::vector<Tensor> layers;
  for (const Tensor& part : parts) {
    check_defined("stack", part);
    if (part.shape() != parts.front().shape()) {
      fail("stack",
           fmt::format("the shapes {} and {} differ", parts.front().shape(), part.shape()));
    }
    if (axis < -part.rank() - 1 || axis > part.rank()) {
      fail("stack", fmt::format("cannot add an axis {} to the shape {}", axis, part.shape()));
    }
    layers.push_back(unsqueeze(part, axis, caller));
  }
  return concatenate(layers, axis, caller);
}

std::vector<Tensor> split(const Tensor& x, Index size, int axis, Caller caller) {
  const Index length = x.shape()[check_axis("split", x, axis)];
  if (size < 1) fail("split", fmt::format("the size of a part must be at least 1, not {}", size));
  const Index parts = length == 0 ? 0 : (length - 1) / size + 1;
  if (parts <= 1) return std::vector<Tensor>(parts, x);

  // A slice's gradient is as large as what it was cut from. Cutting in halves, and those in halves,
  // keeps the backward pass from filling one whole x for every part.
  const Index middle = parts / 2 * size;
  std::vector<Tensor> front = split(slice(x, axis, 0, middle, 1, caller), size, axis, caller);
  const std::vector<Tensor> back =
      split(slice(x, axis, middle, length, 1, caller), size, axis, caller);
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

}  // namespace gradus
