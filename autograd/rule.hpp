// Rule: holds an op's backward lambda, as std::function would, but with one stack frame between the
// engine and the lambda instead of four.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "autograd/tensor.hpp"

namespace gradus {

// The lambda takes (grad), or (grad, output) if it needs the op's result, and returns a Result.
template <class Result>
struct Rule {
  explicit Rule(bool needs_output) : needs_output(needs_output) {}
  virtual ~Rule() = default;
  virtual Result apply(const Tensor& grad, const Tensor& output) const = 0;

  bool needs_output;
};

template <class Result, class Lambda>
struct LambdaRule final : Rule<Result> {
  static constexpr bool takes_output = std::is_invocable_v<Lambda, Tensor, Tensor>;

  explicit LambdaRule(Lambda lambda) : Rule<Result>(takes_output), lambda(std::move(lambda)) {}

  Result apply(const Tensor& grad, [[maybe_unused]] const Tensor& output) const override {
    if constexpr (takes_output) {
      return lambda(grad, output);
    } else {
      return lambda(grad);
    }
  }

  Lambda lambda;
};

}  // namespace gradus
