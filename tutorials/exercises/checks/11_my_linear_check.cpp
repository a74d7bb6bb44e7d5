#include "../11_my_linear.cpp"

Tensor my_matmul(const Tensor& a, const Tensor& b) { return record_as("my_matmul", matmul(a, b)); }

int main() {
  const MyLinear layer(3, 2);
  expect(layer.weight.shape() == Shape{3, 2} && layer.bias.shape() == Shape{2},
         "MyLinear(3, 2) has a weight [3, 2] and a bias [2].",
         fmt::format("They are {} and {}.", layer.weight.shape(), layer.bias.shape()));
  for (const Tensor& parameter : {layer.weight, layer.bias}) {
    if (parameter.needs_grad() && parameter.node()->is_leaf()) continue;
    reject("Both are leaves of the graph.", "Call requires_grad() on each, after any arithmetic.");
  }
  expect(layer.parameter_count() == 8, "members() lists both.",
         "An optimizer will never hear of a parameter that is missing from the list.");
  expect_equal(layer.bias, zeros({2}), "The bias starts at 0.");

  const Tensor x = randn({4, 5, 3});
  layer.bias.assign(tensor({10, 20}));
  const OpsUsed ops;
  const Tensor yours = layer(x);
  ops.expect_all_of({"my_matmul"});
  expect_equal(yours, linear(x, layer.weight, layer.bias), "It computes x·weight + bias.",
               {{matmul(x, layer.weight), "The bias is never added."}});

  for (const Index in : {16, 2500}) {
    const MyLinear wide(in, 100);
    expect(min(variance(wide.weight, 1)).item() > 0,
           fmt::format("With {} inputs, the outputs start with different weights.", in),
           "Equal weights get equal gradients, and stay equal for ever.");
    const double size = std::sqrt(variance(wide(randn({20, in}))).item());
    expect(size > 0.3 && size < 3, "Inputs of size 1 give outputs of about that size.",
           fmt::format("Their standard deviation is {:.2g}.", size));
  }
  return solved("The library's is in nn/layers.cpp.");
}
