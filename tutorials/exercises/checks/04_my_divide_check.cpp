#include "../04_my_divide.cpp"

int main() {
  const Tensor a = tensor({{1, -2, 3}, {4, 5, -6}}).named("a");
  const Tensor b = tensor({2, -4, 0.5}).named("b");
  expect_equal(my_divide(a, b), a / b, "my_divide() divides.");
  expect_gradients(gradcheck(my_divide, a, b));
  return solved("The library's is in autograd/ops/arithmetic.cpp.");
}
