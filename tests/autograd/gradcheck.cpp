// gradcheck must catch each common mistake in a rule, and name it.
#include "autograd/autograd.hpp"
#include "tests/test.hpp"

using namespace gradus;

namespace {

// What gradcheck says about `forward` when `rule(x, grad)` is given as its backward rule.
std::string verdict(const std::function<Tensor(Tensor)>& forward,
                    const std::function<Tensor(Tensor, Tensor)>& rule,
                    const Shape& shape = {3, 3}) {
  const auto op = [&](const Tensor& x) {
    return record("mine", forward(x).array(), {x, [=](const Tensor& g) { return rule(x, g); }});
  };
  manual_seed(1);
  const GradcheckResult result = gradcheck(op, randn(shape));
  CHECK(result.passed == result.report.starts_with("gradcheck passed"));
  return fmt::format("{}", result);
}

Tensor square(const Tensor& x) { return x * x; }

}  // namespace

TEST_CASE("gradcheck passes a right rule and names what is wrong with a wrong one") {
  CHECK_THAT(verdict(square, [](auto x, auto grad) { return 2 * x * grad; }),
             StartsWith("gradcheck passed: 81 derivatives"));
  CHECK_THAT(verdict(square, [](auto x, auto grad) { return -2 * x * grad; }),
             ContainsSubstring("probably: a sign"));
  CHECK_THAT(verdict(square, [](auto x, auto grad) { return x * grad; }),
             ContainsSubstring("a constant factor: backward gives 0.5 times"));
  CHECK_THAT(verdict(square, [](auto x, auto grad) { return 2.001 * x * grad; }),
             ContainsSubstring("a constant factor"));
  CHECK_THAT(verdict(square, [](auto x, auto grad) { return exp(x) * grad; }),
             ContainsSubstring("the formula itself"));
  CHECK_THAT(verdict(square, [](auto x, auto grad) { return grad * (x * 0 / 0); }),
             ContainsSubstring("NaN"));
  CHECK_THAT(verdict(square, [](auto x, auto) { return 2 * x; }, {}),
             ContainsSubstring("ignores `grad`") && !ContainsSubstring("by backward"));

  const Tensor w = randn({3, 3}, float64);
  CHECK_THAT(verdict([&](auto x) { return matmul(x, w); },
                     [&](auto, auto grad) { return matmul(grad, w); }),
             ContainsSubstring("probably: a transpose"));
  CHECK_THAT(verdict([&](auto x) { return w + x; },
                     [](auto, auto grad) { return select(grad, 0, 0); }, {3}),
             ContainsSubstring("probably: a missing sum"));
}

TEST_CASE("gradcheck catches the softmax rules that a plain sum would pass") {
  const auto forward = [](const Tensor& x) { return softmax(x); };
  CHECK_THAT(verdict(forward, [](auto, auto grad) { return grad * 0; }),
             ContainsSubstring("no gradient arrives"));
  CHECK_THAT(verdict(forward, [](auto x, auto grad) { return grad * softmax(x); }),
             ContainsSubstring("a missing sum"));
}

TEST_CASE("gradcheck says which input is wrong, and where") {
  const auto f = [](const Tensor& a, const Tensor& b) { return a * detach(b); };
  const GradcheckResult result = gradcheck(f, tensor({1, 5}), tensor({2, 3}));
  CHECK(!result);
  CHECK(result.largest_error == Approx(5));
  CHECK_THAT(result.report, StartsWith("gradcheck failed:\n  input 2 [2]: 2 of 4 derivatives"));
  CHECK_THAT(result.report, ContainsSubstring("d output[1] / d input[1] is 5 by nudging, but 0"));
}

TEST_CASE("gradcheck blames the input, not the rule, at a corner or outside the domain") {
  CHECK_THAT(gradcheck([](auto x) { return relu(x); }, tensor({1, 0})).report,
             ContainsSubstring("on a corner"));
  CHECK_THAT(gradcheck([](auto x) { return log(x); }, tensor({1, -1})).report,
             ContainsSubstring("not finite"));
}

TEST_CASE("gradcheck raises no false alarm on ids, dropout, large numbers or under NoGrad") {
  const NoGrad no_grad;
  CHECK(gradcheck([](auto table, auto ids) { return embedding(table, ids); }, randn({3, 2}),
                  token_ids({1, 1, 0})));
  CHECK(gradcheck([](auto x) { return dropout(x, 0.5); }, randn({20})));
  CHECK(gradcheck([](auto x) { return x * x; }, tensor({1e9, -3e7})));
  CHECK(gradcheck([](auto x) { return sin(x) + 1e5; }, randn({9})));
  CHECK(gradcheck([](auto x) { return where(tensor({1, 0}), x, -INFINITY); }, randn({2})));
}

TEST_CASE("gradcheck leaves parameters and their gradients as they were") {
  const Tensor w = tensor({0.1, 0.7}, float64).requires_grad();
  sum(w * 3).backward();
  CHECK(gradcheck([&] { return tanh(w); }, {w}));
  CHECK(w.values() == std::vector{0.1, 0.7});
  CHECK(w.grad().values() == std::vector{3.0, 3.0});
}

TEST_CASE("gradcheck refuses what it cannot judge") {
  const Tensor w = ones({2}).requires_grad();
  CHECK_THROWS_WITH(gradcheck([&] { return w; }, {w}), ContainsSubstring("model.to(float64)"));
  CHECK_THROWS_WITH(gradcheck([](auto x) { return to(x, float32); }, w),
                    ContainsSubstring("result is float32"));
  CHECK_THROWS_WITH(gradcheck([&] { return w; }, {ones({2})}), ContainsSubstring("nothing to"));
  CHECK_THROWS_WITH(gradcheck(square, ones({5000})), ContainsSubstring("past the limit"));
}
