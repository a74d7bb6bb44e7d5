// Operand: one side of an operator such as `a * b`, which may be a tensor or a plain number. An
// operator cannot have a Caller parameter, so its operands note the line instead. The debugger kit
// steps over this file.
#pragma once

#include "autograd/create.hpp"

namespace gradus {

struct Operand {
  Operand(const Tensor& tensor, Caller caller = {}) : tensor(&tensor), caller(caller) {}
  Operand(double number, Caller caller = {}) : number(number), caller(caller) {}

  // As a tensor. A number takes the precision of the tensor on the other side.
  Tensor beside(const Operand& other) const {
    if (tensor != nullptr) return *tensor;
    const bool precise =
        other.tensor && other.tensor->defined() && other.tensor->dtype() != float32;
    return full({}, number, precise ? float64 : float32);
  }

  const Tensor* tensor = nullptr;
  double number = 0;
  Caller caller;
};

}  // namespace gradus
