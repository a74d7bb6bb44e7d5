// Comparisons, element by element. They give 1 for true and 0 for false, as ordinary numbers, so
// mean(guesses == labels) is an accuracy. They work on ids too, and have no gradient.
#pragma once

#include "autograd/ops/operand.hpp"

namespace gradus {

Tensor operator<(const Operand& a, const Operand& b);
Tensor operator<=(const Operand& a, const Operand& b);
Tensor operator>(const Operand& a, const Operand& b);
Tensor operator>=(const Operand& a, const Operand& b);
Tensor operator==(const Operand& a, const Operand& b);
Tensor operator!=(const Operand& a, const Operand& b);

// `if_true` where the condition is not 0, and `if_false` where it is. All three broadcast.
Tensor where(const Tensor& condition, const Operand& if_true, const Operand& if_false);

}  // namespace gradus
