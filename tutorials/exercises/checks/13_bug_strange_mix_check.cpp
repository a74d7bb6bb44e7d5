#include "../13_bug_strange_mix.cpp"

int main() {
  const SelfAttention constant(2);
  constant.query_projection.weight.assign(eye(2));
  constant.key_projection.weight.assign(eye(2));
  constant.value_projection.weight.assign(tensor(0));
  constant.value_projection.bias.assign(tensor(5));
  expect_equal(constant(tensor({{{1, 0}, {2, 1}, {0, 1}}})), full({1, 3, 2}, 5),
               "When every value is [5, 5], so is every mix of them.");

  const SelfAttention layer(4);
  const Tensor x = 2 * randn({2, 3, 4});
  expect_equal(
      layer(x),
      attention(layer.query_projection(x), layer.key_projection(x), layer.value_projection(x)),
      "On random sentences the layer agrees with the library's attention().");
  return solved("Scores are square in self-attention, so no shape gives this mistake away.");
}
