// After lesson 5: The backward rules of the matrix product.
//
// a is [..., rows, inner], b is [..., inner, columns], and grad is [..., rows, columns]. Build the
// rules from the library's matmul() and transpose(), which swaps the last two axes.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_matmul(const Tensor& a, const Tensor& b) {
  const Tensor product = matmul(a, b);
  const auto rule_for_a = [=](const Tensor& grad) -> Tensor { return todo(); };
  const auto rule_for_b = [=](const Tensor& grad) -> Tensor { return todo(); };
  return record("my_matmul", product.array(), {a, rule_for_a}, {b, rule_for_b});
}
