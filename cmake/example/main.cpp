// The gradient of sum(x·x) with respect to x.
#include "autograd/autograd.hpp"
#include "nn/nn.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

int main() {
  const Tensor x = tensor({{1.0, 2.0}, {3.0, 4.0}}).requires_grad();
  const Tensor loss = sum(matmul(x, x));
  loss.backward();
  fmt::print("loss {}, slope {}\n", loss.item(), x.grad().at({0, 1}));
}
