#include "nn/nn.hpp"
#include "tests/autograd/fixture.hpp"

using namespace gradus;

namespace {

Tensor with_grad(const Tensor& values, const Tensor& grad) {
  values.requires_grad().set_grad(grad);
  return values;
}

}  // namespace

TEST_CASE("ten steps of each optimizer end where PyTorch's do") {
  const auto torch = pytorch_fixture("optimizers");
  const std::string name = GENERATE("sgd", "momentum", "adam", "adamw");
  const DType dtype = GENERATE(float32, float64);
  INFO(name);
  // The weight is a transposed view, so that an optimizer must respect its strides.
  const Tensor weight = transpose(clone(transpose(to(torch.at("weight"), dtype)))).requires_grad();
  const Tensor bias = to(torch.at("bias"), dtype).requires_grad();
  const auto train = [&](Optimizer&& optimizer) {
    for (int step = 0; step < 10; ++step) {
      optimizer.zero_grad();
      mse_loss(linear(torch.at("x"), weight, bias), torch.at("y")).backward();
      optimizer.step();
    }
  };
  if (name == "sgd") train(SGD({weight, bias}, {.learning_rate = 0.1}));
  if (name == "momentum") train(SGD({weight, bias}, {.learning_rate = 0.1, .momentum = 0.9}));
  if (name == "adam") train(Adam({weight, bias}));
  if (name == "adamw")
    train(AdamW({weight, bias}, {.learning_rate = 0.1, .beta1 = 0.8, .beta2 = 0.9}));
  CHECK(distance({weight, bias}, {torch.at(name + ".weight"), torch.at(name + ".bias")}) <
        (dtype == float32 ? 1e-6 : 1e-10));
}

TEST_CASE("Adam's kernel follows its formula at any size, on any number of threads") {
  const Threads threads(GENERATE(1, 2));
  const Index size = GENERATE(0, 1, 17, 40'003);
  manual_seed(1);
  Tensor expected = randn({size});
  const Tensor weight = clone(expected).requires_grad();
  Adam adam({weight}, {.learning_rate = 0.1});
  Tensor m = zeros({size}, float64);
  Tensor v = m;
  for (int step = 1; step <= 2; ++step) {
    const Tensor grad = rand({size}) - 0.5;
    weight.set_grad(grad);
    adam.step();
    m = 0.9 * m + 0.1 * grad;
    v = 0.999 * v + 0.001 * grad * grad;
    expected = expected -
               0.1 * m / (1 - std::pow(0.9, step)) / (sqrt(v / (1 - std::pow(0.999, step))) + 1e-8);
  }
  CHECK(distance(weight, expected) < 1e-6);
}

TEST_CASE("Adam adds epsilon after the square root") {
  const Tensor x = with_grad(tensor(0), tensor(1e-8));
  Adam({x}, {.learning_rate = 1}).step();
  CHECK_THAT(x.item(), WithinAbs(-0.5, 1e-6));
}

TEST_CASE("weight decay shrinks matrices and leaves gains alone") {
  const Tensor matrix = with_grad(ones({1, 1}), zeros({1, 1}));
  const Tensor gain = with_grad(ones({1}), zeros({1}));
  AdamW({matrix, gain}, {.learning_rate = 0.1, .weight_decay = 0.1}).step();
  CHECK_THAT(matrix.item(), WithinAbs(0.99, 1e-7));
  CHECK(gain.item() == 1);
}

TEST_CASE("a parameter steps once however often it is listed, and not without a gradient") {
  const Tensor twice = with_grad(tensor(1), tensor(1));
  const Tensor idle = tensor(1).requires_grad();
  const Tensor frozen = tensor(1);
  SGD({twice, idle, frozen, twice}, {.learning_rate = 0.25}).step();
  CHECK(stack({twice, idle, frozen}).values() == Values{0.75, 1, 1});
}

TEST_CASE("stepping between forward and backward is an error that names the parameter") {
  const Linear layer(2, 2);
  sum(layer(ones({2}))).backward();
  const Tensor loss = sum(layer(ones({2})));
  SECTION("SGD") { SGD(layer.parameters()).step(); }
  SECTION("Adam") { Adam(layer.parameters()).step(); }
  CHECK_THROWS_WITH(loss.backward(), ContainsSubstring("of linear (weight, float32 [2, 2]) was"));
}

TEST_CASE("optimizers refuse what could not train") {
  const Tensor w = ones({2}).requires_grad();
  refuses([&] { SGD({w * 0.1}); }, "optimizer: float32 [2] is the result of multiply");
  refuses([&] { SGD({ones({2})}); }, "optimizer: none of the parameters needs a gradient");
  refuses([&] { SGD({w}, {.learning_rate = -1}); }, "optimizer: learning_rate must be");
  refuses([&] { SGD({w}, {.momentum = 1}); }, "optimizer: momentum must be");
  refuses([&] { AdamW({w}, {.beta2 = NAN}); }, "optimizer: beta2 must be");
  refuses([&] { clip_grad_norm({w}, 0); }, "clip_grad_norm: max_norm cannot be 0");
}

TEST_CASE("clipping scales all gradients together, and only when they are too long") {
  const double scale = GENERATE(1.0, 1e30);  // whose square float32 cannot hold
  const Tensor a = with_grad(zeros({1}), tensor({3 * scale}));
  const Tensor b = with_grad(zeros({1}), tensor({-4 * scale}));
  CHECK(clip_grad_norm({a, b}, 6 * scale) == Approx(5 * scale));
  CHECK(clip_grad_norm({a, b}, 1) == Approx(5 * scale));
  CHECK(distance(concatenate({a.grad(), b.grad()}), {0.6, -0.8}) < 1e-7);
}

TEST_CASE("schedules warm up in a straight line, then fall") {
  const auto rates = [](const Schedule& schedule) {
    Values all;
    for (Index step = 0; step < 8; ++step) all.push_back(schedule(step));
    return tensor(all, {8}, float64);
  };
  CHECK(distance(rates(constant_schedule(4, 4)), {1, 2, 3, 4, 4, 4, 4, 4}) == 0);
  CHECK(distance(rates(linear_schedule(4, 2, 6)), {2, 4, 4, 3, 2, 1, 0, 0}) == 0);
  CHECK(distance(rates(cosine_schedule(5, 2, 5, 1)), {2.5, 5, 5, 4, 2, 1, 1, 1}) < 1e-12);
  const Schedule paper = paper_schedule(512, 4000);
  for (const Index n : {1, 100, 4000, 4001, 100'000}) {
    const double factor =
        std::min(std::pow(n, -0.5), static_cast<double>(n) * std::pow(4000, -1.5));
    CHECK_THAT(paper(n - 1), WithinRel(factor / std::sqrt(512), 1e-12));
  }
}
