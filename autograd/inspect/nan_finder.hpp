// NanFinder: while one exists, the first op to produce a NaN or an unexpected infinity, forward or
// backward, throws an Error that names the op, its inputs, the layer and your line.
//
//   const NanFinder finder;
//   loss_of(batch).backward();
#pragma once

#include <string>

#include "autograd/observer.hpp"

namespace gradus {

// An infinity is expected if the op was handed one and passes it on, as with the −∞ that hide()
// writes. It is never expected in a parameter, a cross-entropy or a gradient.
class NanFinder : public Observer {
 private:
  void after_op(std::string_view op, std::span<const Input> inputs, const Tensor& result) override;
  void before_backward(const Node& node, const Tensor& grad) override;
  void after_backward(const Node& node, const Tensor& grad,
                      std::span<const Tensor> input_grads) override;
};

// The first NaN, or else the first infinity, as "nan at [0, 3]". Empty if all of x is finite.
std::string first_non_finite(const Tensor& x);

}  // namespace gradus
