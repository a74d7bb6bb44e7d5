#include "../06_my_matmul.cpp"

int main() {
  const std::pair<Shape, Shape> shapes[] = {
      {{3, 3}, {3, 3}}, {{2, 3}, {3, 4}}, {{5, 2, 3}, {3, 4}}};
  for (const auto& [left, right] : shapes) {
    const Tensor a = randn(left).named("a");
    const Tensor b = randn(right).named("b");
    expect_equal(my_matmul(a, b), matmul(a, b),
                 fmt::format("{} by {} gives the product.", left, right));
    expect_gradients(gradcheck(my_matmul, a, b));
  }
  return solved("The library's is in autograd/ops/matmul.cpp.");
}
