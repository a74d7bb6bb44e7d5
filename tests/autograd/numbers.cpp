// Forward values: PyTorch's conventions, and the numbers on which floating point goes wrong.
#include "tests/autograd/fixture.hpp"

using namespace gradus;

namespace {

Tensor slope_of(Tensor (*op)(const Tensor&, Caller), const Tensor& x) {
  return gradients(sum(op(x.requires_grad(), {})), {x})[0];
}

}  // namespace

TEST_CASE("ops give PyTorch's values") {
  const auto torch = pytorch_fixture("ops");
  const Tensor x = torch.at("x");
  const Tensor gain = torch.at("gain");
  const Tensor bias = torch.at("bias");
  const Tensor labels = to(torch.at("labels"), int32);
  const Tensor ids = to(relu(torch.at("labels")), int32);
  const std::pair<std::string, Tensor> ours[] = {
      {"sigmoid", sigmoid(x)},
      {"gelu", gelu(x)},
      {"gelu_tanh", gelu_tanh(x)},
      {"pow", pow(abs(x), -1.5)},
      {"softmax", softmax(x, 1)},
      {"log_softmax", log_softmax(x, 0)},
      {"layer_norm", layer_norm(x, gain, bias)},
      {"cross_entropy", cross_entropy(x, labels)},
      {"smoothed", cross_entropy(x, labels, {.label_smoothing = 0.2})},
      {"mean", mean(x, {0, 2}, true)},
      {"variance", variance(x, 1)},
      {"max", max(x, {0, 1})},
      {"argmax", argmax(x, 1)},
      {"permute", permute(x, {2, 0, 1})},
      {"slice", slice(x, 2, -3, 4, 2)},
      {"stack", stack({gain, bias}, -1)},
      {"gather", gather(x, 2, unsqueeze(ids, 1))},
      {"embedding", embedding(torch.at("matrix"), ids)},
      {"matmul", matmul(x, torch.at("matrix"))},
      {"vector_matmul", matmul(gain, transpose(x))}};
  for (const auto& [name, result] : ours) {
    INFO(name);
    CHECK(distance(result, torch.at(name)) < 1e-10);
  }
}

TEST_CASE("functions agree with <cmath> on tiny, huge and special numbers") {
  using X = const Tensor&;
  const struct {
    const char* name;
    Tensor (*op)(X);
    double (*expected)(double);
  } functions[] = {
      {"exp", [](X x) { return exp(x); }, [](double x) { return std::exp(x); }},
      {"log", [](X x) { return log(x); }, [](double x) { return std::log(x); }},
      {"sqrt", [](X x) { return sqrt(x); }, [](double x) { return std::sqrt(x); }},
      {"sin", [](X x) { return sin(x); }, [](double x) { return std::sin(x); }},
      {"cos", [](X x) { return cos(x); }, [](double x) { return std::cos(x); }},
      {"tanh", [](X x) { return tanh(x); }, [](double x) { return std::tanh(x); }},
      {"abs", [](X x) { return abs(x); }, [](double x) { return std::abs(x); }},
      {"pow 0", [](X x) { return pow(x, 0); }, [](double) { return 1.0; }},
      {"pow 3", [](X x) { return pow(x, 3); }, [](double x) { return std::pow(x, 3); }},
      {"pow -1", [](X x) { return pow(x, -1); }, [](double x) { return 1 / x; }},
      {"pow 1.5", [](X x) { return pow(x, 1.5); }, [](double x) { return x * std::sqrt(x); }},
      {"sigmoid", [](X x) { return sigmoid(x); }, [](double x) { return 1 / (1 + std::exp(-x)); }},
      {"gelu", [](X x) { return gelu(x); },
       [](double x) { return x * std::erfc(-x / std::sqrt(2)) / 2; }}};
  Values numbers = {0, NAN};
  for (const double size : {1e-40, 1e-30, 1e-7, 0.3, 1.0, 3.0, 5.5, 9.0, 20.0, 80.0, 88.0, 88.6,
                            104.0, 709.0, 1000.0, 123456.0, 1e10, 1e30, double{INFINITY}}) {
    numbers.insert(numbers.end(), {size, -size});
  }
  const DType dtype = GENERATE(float32, float64);
  const Tensor x = tensor(numbers, {std::ssize(numbers)}, dtype);
  for (const auto& function : functions) {
    const Tensor results = function.op(x);
    for (Index i = 0; i < x.numel(); ++i) {
      const Tensor expected = full({}, function.expected(x.at({i})), dtype);
      INFO(fmt::format("{} of {} {} gave {}, not {}", function.name, dtype, x.at({i}),
                       results.at({i}), expected.item()));
      CHECK(distance(select(results, 0, i), expected) < (dtype == float32 ? 1e-5 : 1e-13));
    }
  }
}

TEST_CASE("activations and softmax do not overflow") {
  for (const auto op : {gelu, gelu_tanh}) {
    CHECK(distance(op(tensor({-90, -15, 15, 90}), {}), {0, 0, 15, 90}) < 1e-7);
    CHECK(distance(slope_of(op, tensor({-90, -15, 15, 90})), {0, 0, 1, 1}) < 1e-7);
  }
  const Tensor x = tensor({-1000, 1000}).requires_grad();
  CHECK(tanh(x).values() == Values{-1, 1});
  CHECK(sigmoid(x).values() == Values{0, 1});
  CHECK(softmax(x).values() == Values{0, 1});
  CHECK(log_softmax(x).values() == Values{-2000, 0});
  CHECK(cross_entropy(x, token_ids(0)).item() == 2000);
  CHECK(slope_of(tanh, x).values() == Values{0, 0});
  CHECK(slope_of(sigmoid, x).values() == Values{0, 0});
  CHECK(gradients(select(softmax(x), 0, 0), {x})[0].values() == Values{0, 0});
}

TEST_CASE("no op hides a NaN, in the vector loop or in its tail") {
  const DType dtype = GENERATE(float32, float64);
  for (Index at = 0; at < 35; ++at) {
    CAPTURE(at);
    const Tensor x = arange(35, dtype) - 9;
    x.set({at}, NAN);
    for (const Tensor& y : {relu(x), clamp(x, -1, 1), gelu(x), softmax(x), log_softmax(x),
                            layer_norm(x, ones({35}), zeros({35})), max(stack({x, x * 0}), 0)}) {
      CHECK(std::isnan(y.at({at})));
    }
    for (const Tensor& y : {max(x), min(x), sum(x), cross_entropy(x, token_ids(3))}) {
      CHECK(std::isnan(y.item()));
    }
    CHECK(argmax(x).item() == at);
    CHECK((x != x).at({at}) == 1);
    CHECK(((x == x) + (x < 0) + (x >= 0)).at({at}) == 0);
  }
  CHECK(std::isnan(softmax(tensor({-INFINITY, NAN, -INFINITY}, dtype)).at({1})));
}

TEST_CASE("layer norm divides by n and survives a large common offset") {
  const auto normalized = [](const Tensor& x) { return layer_norm(x, ones({4}), zeros({4})); };
  CHECK(distance(normalized(tensor({30000, 30002, 30004, 30006})),
                 {-1.3416, -0.4472, 0.4472, 1.3416}) < 1e-4);
  CHECK(distance(normalized(tensor({2, 0, 0, 0})), {1.7320, -0.5773, -0.5773, -0.5773}) < 1e-4);
  CHECK(normalized(full({4}, 0.1)).values() == Values(4, 0));
  CHECK(variance(tensor({30000, 30002, 30004, 30006})).item() == 5);
}

TEST_CASE("a long float32 sum does not drift, and is the same on any number of threads") {
  const Tensor x = full({300'000, 2}, 0.1);
  const auto sums = [&](int count) {
    const Threads threads(count);
    return stack({sum(x) / 2, select(sum(x, 0), 0, 1)});
  };
  CHECK(distance(sums(1), {30'000, 30'000}) < 2e-6);
  CHECK(sums(1).values() == sums(2).values());
}

TEST_CASE("cross-entropy smooths the labels that count, and ignores the others") {
  const Tensor logits = tensor({{2, 0, 1}, {7, 1, 1}}).requires_grad();
  const Tensor loss =
      cross_entropy(logits, token_ids({0, ignored_label}), {.label_smoothing = 0.1});
  CHECK_THAT(loss.item(), WithinAbs(0.507606, 1e-6));
  CHECK(select(gradients(loss, {logits})[0], 0, 1).values() == Values(3, 0));
}

TEST_CASE("cross-entropy with nothing to average is 0, and class 0 is a class") {
  const Tensor logits = tensor({{0, -INFINITY}}).requires_grad();
  for (const int label : {ignored_label, 0}) {
    const Tensor loss = cross_entropy(logits, token_ids({label}));
    CHECK(loss.item() == 0);
    CHECK(gradients(loss, {logits})[0].values() == Values{0, 0});
  }
  CHECK_THAT(cross_entropy(zeros({1, 2}), token_ids({0})).item(), WithinAbs(0.693147, 1e-6));
}

TEST_CASE("argmax picks the first of equal maxima") {
  CHECK(argmax(tensor({{1, 5, 5}, {2, 2, 2}}), -1).ids() == std::vector{1, 0});
}

TEST_CASE("ids compare exactly, even beyond the integers of float32") {
  const Tensor ids = token_ids({16'777'216, 16'777'217});
  CHECK((ids == 16'777'217).values() == Values{0, 1});
  CHECK((ids > slice(ids, 0, 0, 1)).values() == Values{0, 1});
}

TEST_CASE("random numbers follow their distributions and their seed") {
  const auto draw = [](int seed) {
    manual_seed(seed);
    return stack({rand({10'000}), randn({10'000}), to(randint(3, {10'000}), float32),
                  dropout(ones({10'000}), 0.2)});
  };
  const Tensor x = draw(7);
  CHECK(distance(mean(x, 1), {0.5, 0, 1, 1}) < 0.04);
  CHECK(distance(variance(x, 1), {1.0 / 12, 1, 2.0 / 3, 0.25}) < 0.03);
  CHECK(distance(x, draw(7)) == 0);
  CHECK(max(mean(x == draw(8), 1)).item() < 0.71);  // two dropouts agree 68% of the time
  CHECK(Random(0).next() == 0xe220a8397b1dcdaf);    // SplitMix64's first number
}

TEST_CASE("dropout chooses anew at each call, and independently for neighbours") {
  manual_seed(1);
  const Tensor first = dropout(ones({10'000}), 0.5);
  CHECK_THAT(mean(first == dropout(ones({10'000}), 0.5)).item(), WithinAbs(0.5, 0.025));
  for (const Index lag : {1, 2, 32, 1024}) {
    const Tensor same = slice(first, 0, 0, -lag) == slice(first, 0, lag, 10'000);
    CHECK_THAT(mean(same).item(), WithinAbs(0.5, 0.025));
  }
}
