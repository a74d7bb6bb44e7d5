// Tensor: an array of numbers that remembers the op that made it, so that gradients can flow back.
// It is a handle: copying a Tensor copies no numbers, and both copies name the same tensor.
// Read ops/arithmetic.cpp next, then graph.hpp.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "autograd/array.hpp"
#include "autograd/call_site.hpp"

namespace gradus {

struct Node;
[[noreturn]] void fail_undefined(std::string_view op);

struct BackwardOptions {
  bool retain_graph = false;  // keep the graph, to go backward through it again
};

class Tensor {
 public:
  Tensor() = default;  // names no tensor yet; create.hpp makes real ones
  explicit Tensor(Array array, std::shared_ptr<Node> node = nullptr, std::string_view op = {});
  bool defined() const { return state_ != nullptr; }

  const Shape& shape() const { return array().layout.shape; }
  const Shape& strides() const { return array().layout.strides; }
  int rank() const { return shape().rank(); }
  Index size(int axis, Caller = {}) const;  // axis -1 is the last, -2 the one before it
  Index numel() const { return shape().count(); }
  DType dtype() const { return array().dtype; }

  // Reading.
  double item(Caller = {}) const;  // the value of a tensor with one element
  double at(const Shape& position, Caller = {}) const;
  std::vector<double> values(Caller = {}) const;  // all of them, row after row
  std::vector<int> ids(Caller = {}) const;        // the same for token ids

  // Writing. The graph does not record it, so backward refuses to use a tensor changed since.
  void set(const Shape& position, double value, Caller = {}) const;
  void assign(const Tensor& values, Caller = {}) const;
  void reset(Array array) const;  // swaps in another array; every copy of this Tensor sees it
  const Array& write(Caller = {}) const;  // the array, for a kernel that is about to change it

  // Gradients.
  Tensor requires_grad(bool wanted = true, Caller = {}) const;  // marks this tensor; returns it
  Tensor retain_grad(Caller = {}) const;  // keep the gradient of an intermediate result too
  bool needs_grad() const { return node() != nullptr; }
  void backward(BackwardOptions options = {}, Caller = {}) const;  // adds to each grad()
  bool has_grad() const;
  Tensor grad(Caller = {}) const;
  void set_grad(const Tensor& grad, Caller = {}) const;
  void zero_grad() const;  // forgets the gradient, so that the next backward starts afresh

  // A label for errors and pictures. Parameters get their dotted names.
  Tensor named(const std::string& name) const;
  const std::string& name() const { return state().name; }

  // For ops and the engine.
  const Array& array() const { return state().array; }
  const std::shared_ptr<Node>& node() const { return state().node; }
  bool is(const Tensor& other) const { return state_ == other.state_; }
  bool is_sole_owner() const;  // true if nothing else can see these numbers

 private:
  struct State {
    State(Array&& array, std::shared_ptr<Node>&& node, std::string_view op)
        : array(std::move(array)), node(std::move(node)), op(op) {}

    Array array;
    std::shared_ptr<Node> node;  // null if no gradient is needed
    std::string name;
    std::string op;  // that made it, for the debugger to show even where there is no node
  };

  State& state() const {
    if (!state_) fail_undefined("tensor");
    return *state_;
  }

  std::shared_ptr<State> state_;
};

}  // namespace gradus
