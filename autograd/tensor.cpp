#include "autograd/tensor.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {
namespace {

// A view of the one element at `position`.
Array element(std::string_view op, const Array& array, const Shape& position) {
  const Shape& shape = array.shape();
  Layout layout{{}, {}, array.layout.offset};
  bool inside = position.rank() == shape.rank();
  for (int axis = 0; inside && axis < shape.rank(); ++axis) {
    const Index index = position[axis] < 0 ? position[axis] + shape[axis] : position[axis];
    inside = index >= 0 && index < shape[axis];
    if (inside) layout.offset += index * array.layout.strides[axis];
  }
  if (!inside) fail(op, fmt::format("a tensor of shape {} has no position {}", shape, position));
  return array.view(layout);
}

template <class T>
std::vector<T> read_all(const Array& array, DType dtype) {
  const Array packed = kernels::packed(array, dtype);
  return {packed.data<T>(), packed.data<T>() + packed.shape().count()};
}

Node& node_of(std::string_view op, const Tensor& x) {
  if (!x.needs_grad()) {
    fail(op, fmt::format("no gradient is tracked for {}", describe(x)),
         "call requires_grad() on it, or on what it is made from, before the forward pass");
  }
  return *x.node();
}

}  // namespace

Tensor::Tensor(Array array, std::shared_ptr<Node> node, std::string_view op)
    : state_(std::make_shared<State>(std::move(array), std::move(node), op)) {}

Index Tensor::size(int axis, Caller) const { return shape()[check_axis("size", *this, axis)]; }

double Tensor::item(Caller) const {
  if (numel() != 1) {
    fail("item", fmt::format("{} holds {} numbers, not one", describe(*this), numel()),
         "use at({...}) for one of them, or values() for all");
  }
  return kernels::first(array());
}

double Tensor::at(const Shape& position, Caller) const {
  return kernels::first(element("at", array(), position));
}

std::vector<double> Tensor::values(Caller) const { return read_all<double>(array(), float64); }

std::vector<int> Tensor::ids(Caller) const {
  check_ids("ids", *this);
  return read_all<int>(array(), int32);
}

void Tensor::set(const Shape& position, double value, Caller) const {
  kernels::fill(element("set", write(), position), value);
}

void Tensor::assign(const Tensor& values, Caller) const {
  if (broadcast(shape(), values.shape()) != shape()) {
    fail("assign", fmt::format("cannot put {} into {}", describe(values), describe(*this)));
  }
  const bool overlap = values.array().storage == array().storage;
  kernels::copy(overlap ? kernels::clone(values.array()) : values.array(), write());
}

void Tensor::reset(Array array) const {
  ++*state().array.storage->version;
  state().array = std::move(array);
  if (needs_grad()) requires_grad(false).requires_grad();  // a new leaf, of the new shape
}

const Array& Tensor::write(Caller) const {
  if (array().layout.repeats()) {
    fail("write", fmt::format("{} is an expanded view: its elements share memory", describe(*this)),
         "write to clone(x)");
  }
  ++*array().storage->version;
  return array();
}

Tensor Tensor::requires_grad(bool wanted, Caller) const {
  if (!wanted) {
    state().node = nullptr;
  } else if (!needs_grad()) {
    check_numbers("requires_grad", *this);
    state().node = std::make_shared<Node>("leaf", array());
    state().node->name = name();
    state().node->keeps_grad = true;
  }
  return *this;
}

Tensor Tensor::retain_grad(Caller) const {
  node_of("retain_grad", *this).keeps_grad = true;
  return *this;
}

bool Tensor::has_grad() const { return needs_grad() && node()->grad.defined(); }

Tensor Tensor::grad(Caller) const {
  const Node& node = node_of("grad", *this);
  if (!node.grad.defined()) {
    fail("grad", fmt::format("{} has no gradient", describe(*this)),
         node.keeps_grad ? "call backward() on a loss that depends on it"
                         : "it is an intermediate result: call retain_grad() before backward()");
  }
  return node.grad;
}

void Tensor::set_grad(const Tensor& grad, Caller) const {
  if (grad.shape() != shape() || grad.dtype() != dtype()) {
    fail("set_grad",
         fmt::format("{} cannot be the gradient of {}", describe(grad), describe(*this)));
  }
  node_of("set_grad", *this).grad = Tensor(grad.array());
}

void Tensor::zero_grad() const {
  if (needs_grad()) node()->grad = Tensor();
}

Tensor Tensor::named(const std::string& name) const {
  if (name == state().name) return *this;  // so that threads may list a model's parameters at once
  state().name = name;
  if (needs_grad()) node()->name = name;
  return *this;
}

bool Tensor::is_sole_owner() const {
  return state_.use_count() == 1 && array().storage.use_count() == 1 && !array().layout.repeats();
}

}  // namespace gradus
