#include "../08_my_adam.cpp"

int main() {
  const auto first_step = [](const Tensor& grad) {
    const Tensor parameter = zeros(grad.shape()).requires_grad();
    parameter.set_grad(grad);
    AdamMemory memory;
    my_adam(parameter, memory, 1);
    return parameter;
  };
  const Tensor downhill = tensor({-1, 1});
  expect_equal(
      first_step(tensor({100, -0.5})), downhill,
      "At rate 1, the gradient [100, -0.5] makes a first step of 1 downhill.",
      {{-downhill, "You step uphill. The gradient points to where the loss grows."},
       {downhill * std::sqrt(10), "Both means are still too small, from starting at 0."},
       {downhill * 0.1, "The mean of the gradient is still too small, from starting at 0."},
       {downhill * std::sqrt(1000), "The mean square is still too small, from starting at 0."},
       {tensor({-0.01, 2}), "You divide by the mean square, not by its square root."}});
  expect_equal(first_step(tensor({1e-8, 0})), tensor({-0.5, 0}),
               "A gradient as small as epsilon makes half a step, and a gradient of 0 makes none.",
               {{tensor({-1e-4, 0}), "epsilon goes outside the square root."}});

  const Tensor yours = zeros({3}).requires_grad();
  const Tensor theirs = zeros({3}).requires_grad();
  AdamMemory memory;
  Adam adam({theirs}, {.learning_rate = 0.1});
  for (int step = 0; step < 20; ++step) {
    yours.set_grad(randn({3}));
    theirs.set_grad(clone(yours.grad()));
    my_adam(yours, memory, 0.1);
    adam.step();
  }
  expect_equal(yours, theirs,
               "With what it remembers, it ends 20 steps where the library's Adam does.");
  return solved("The library's is in nn/optimizers.cpp and autograd/kernels/adam.cpp.");
}
