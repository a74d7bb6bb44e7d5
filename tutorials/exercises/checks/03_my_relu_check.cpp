#include "../03_my_relu.cpp"

int main() {
  const Tensor x = tensor({{-2, 0.5, 3}, {1.5, -0.1, 2}}).named("x");
  expect_equal(my_relu(x), relu(x), "my_relu() keeps the positive numbers.");
  expect_gradients(gradcheck(my_relu, x));
  return solved("The library's is in autograd/ops/activations.cpp.");
}
