#include "../01_my_derivatives.cpp"

int main() {
  for (const auto& [a, b] : {std::pair{3.0, 4.0}, {-2.0, 0.5}}) {
    const Derivatives yours = my_derivatives(a, b);
    const Tensor inputs = tensor({a, b}).requires_grad();
    const Tensor c = sum(inputs);
    const Tensor d = select(inputs, 0, 0) * select(inputs, 0, 1);
    const auto grads_of = [&](const Tensor& y) {
      return gradients(y, {inputs}, {.retain_graph = true})[0];
    };
    expect_equal(tensor({yours.grad_a, yours.grad_b}), grads_of(c * d + c),
                 fmt::format("At a = {} and b = {}, [grad_a, grad_b] is right.", a, b),
                 {{grads_of(c * d), "y uses c twice. You have counted only one of the uses."},
                  {grads_of(c * detach(d) + c), "a and b also reach y through d."},
                  {grads_of(detach(c) * d), "a and b also reach y through c."}});
  }
  return solved("backward() does just this, for any formula: see autograd/backward.cpp.");
}
