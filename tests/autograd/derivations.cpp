// The formulas and the worked examples of docs/gradients.md, against the engine.
#include <cmath>

#include "autograd/autograd.hpp"
#include "tests/test.hpp"

using namespace gradus;

namespace {

// What the rule that made y gives x, when it is handed dy.
Tensor pulled_back(const Tensor& y, const Tensor& dy, const Tensor& x) {
  return gradients(sum(y * dy), {x}, {.retain_graph = true})[0];
}

bool same(const Tensor& a, const Tensor& b) {
  return a.shape() == b.shape() && max(abs(a - b)).item() < 1e-5;
}

}  // namespace

TEST_CASE("the derived gradients are the engine's") {
  manual_seed(GENERATE(0, 1, 2));
  const Tensor x = randn({3, 5}, float64).requires_grad();
  const Tensor dy = randn({3, 5}, float64);

  const Tensor p = softmax(x);
  CHECK(same(pulled_back(p, dy, x), p * (dy - sum(dy * p, -1, true))));
  CHECK(same(pulled_back(log_softmax(x), dy, x), dy - p * sum(dy, -1, true)));

  const Tensor labels = randint(5, {3});
  const Tensor target = 0.9 * embedding(eye(5, float64), labels) + 0.1 / 5;
  const Tensor loss = cross_entropy(x, labels, {.label_smoothing = 0.1});
  CHECK(same(gradients(loss, {x})[0], (p - target) / 3));

  const double epsilon = 0.5;
  const Tensor gain = randn({5}, float64).requires_grad();
  const Tensor bias = randn({5}, float64).requires_grad();
  const Tensor y = layer_norm(x, gain, bias, epsilon);
  const Tensor sigma = sqrt(variance(x, -1, true) + epsilon);
  const Tensor z = (x - mean(x, -1, true)) / sigma;
  const Tensor dz = dy * gain;
  CHECK(
      same(pulled_back(y, dy, x), (dz - mean(dz, -1, true) - z * mean(dz * z, -1, true)) / sigma));
  CHECK(same(pulled_back(y, dy, gain), sum(dy * z, 0)));
  CHECK(same(pulled_back(y, dy, bias), sum(dy, 0)));
}

TEST_CASE("the derivations' worked examples are right") {
  const Tensor a = tensor({{1, 2, 3}, {0, 1, 2}}).requires_grad();
  const Tensor b = tensor({{4, 3}, {1, 2}, {2, 1}}).requires_grad();
  const Tensor dc = tensor({{1, 2}, {3, 4}});
  CHECK(same(pulled_back(matmul(a, b), dc, a), tensor({{10, 5, 4}, {24, 11, 10}})));
  CHECK(same(pulled_back(matmul(a, b), dc, b), tensor({{1, 2}, {5, 8}, {9, 14}})));

  const Tensor x = tensor({0, 0, std::log(2)}).requires_grad();
  CHECK(same(pulled_back(softmax(x), tensor({4, 0, 0}), x), tensor({0.75, -0.25, -0.5})));
  const Tensor loss = cross_entropy(x, token_ids(0));
  CHECK(loss.item() == Approx(std::log(4)));
  CHECK(same(gradients(loss, {x})[0], tensor({-0.75, 0.25, 0.5})));

  const Tensor row = tensor({2, 2, 4, 4}).requires_grad();
  const Tensor normalized = layer_norm(row, ones({4}), zeros({4}), 0);
  CHECK(same(pulled_back(normalized, tensor({1, 0, 0, 0}), row), tensor({0.5, -0.5, 0, 0})));
}
