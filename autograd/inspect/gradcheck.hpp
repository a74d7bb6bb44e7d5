// gradcheck tests backward rules against the definition of a derivative: it nudges each input
// number and watches each output number move. If the two disagree, it says what is probably wrong.
//
//   fmt::print("{}\n", gradcheck([](Tensor a, Tensor b) { return matmul(a, b); }, a, b));
#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <vector>

#include "autograd/ops/operand.hpp"

namespace gradus {

struct GradcheckResult {
  bool passed = true;
  double largest_error = 0;
  std::string report;  // what fmt::print("{}", result) shows

  explicit operator bool() const { return passed; }
};
inline std::string to_string(const GradcheckResult& result) { return result.report; }

// Checks the whole Jacobian: the derivative of every number that `function` returns, by every
// number in `parameters`. These must be float64; they are nudged in place and put back. Dropout
// makes the same choices in every run. For a module:
//
//   model.to(float64);
//   gradcheck([&] { return model(x); }, model.parameters());
GradcheckResult gradcheck(const std::function<Tensor()>& function,
                          const std::vector<Tensor>& parameters, Caller = {});

// A float64 copy of x that needs a gradient. Ids, which have none, stay as they are.
Tensor gradcheck_copy(const Tensor& x);

// The same for function(first, others...). It works on float64 copies, so any tensors will do.
template <class Function, std::same_as<Tensor>... Tensors>
  requires std::invocable<Function, Tensor, Tensors...>
GradcheckResult gradcheck(Function function, const Operand& first, const Tensors&... others) {
  const auto check = [&](const auto&... copies) {
    return gradcheck([&] { return function(copies...); }, std::vector<Tensor>{copies...},
                     first.caller);
  };
  return check(gradcheck_copy(first.beside(first)), gradcheck_copy(others)...);
}

}  // namespace gradus

template <>
struct fmt::formatter<gradus::GradcheckResult> : gradus::FormatWithToString {};
