// Tensors, the graph and the backward pass.
#include <set>
#include <thread>

#include "tests/autograd/helpers.hpp"

using namespace gradus;

namespace {

Tensor leaf(const Nested& numbers) { return tensor(numbers).requires_grad(); }

void check_deep_graphs(int depth) {
  const Tensor x = leaf(0);
  const Tensor w = leaf(1);
  for (const bool multiplying : {false, true}) {
    const auto chain = [&] {
      Tensor y = x;
      for (int i = 0; i < depth; ++i) y = multiplying ? y * w : y + 1;
      return y;
    };
    CHECK(chain().item() == (multiplying ? 0 : depth));  // dropped without a backward pass
    CHECK(gradients(chain(), {x})[0].item() == 1);
  }
}

}  // namespace

TEST_CASE("the sample program gives PyTorch's numbers") {
  Tensor x = tensor({{1.0, 2.0}, {3.0, 4.0}}).requires_grad();
  Tensor loss = sum(softmax(matmul(x, transpose(x)), -1) * tanh(x) / 2 + exp(-x));
  loss.backward();
  CHECK(fmt::format("{:.4f} {:.4f} {}", loss.item(), x.grad().at({0, 1}), x.grad()) ==
        "1.5527 -0.1001 [[-0.3671, -0.1001],\n [-0.0495, -0.0171]]");
}

TEST_CASE("braces give a tensor its shape") {
  CHECK(tensor(3).shape() == Shape{});
  CHECK(tensor({3}).shape() == Shape{1});
  CHECK(tensor({{1.0}, {2.0}}).shape() == Shape{2, 1});
  CHECK(tensor({{1, 2}}).shape() == Shape{1, 2});
  CHECK(tensor({{{1}}}).shape() == Shape{1, 1, 1});
  CHECK(tensor({1, 2, 3, 4}, {2, 2}).at({1, -2}) == 3);
  const Index three = 3;
  CHECK(token_ids({three}).ids() == std::vector{3});
  CHECK(eye(2).values() == Values{1, 0, 0, 1});
}

TEST_CASE("tensors print in aligned columns, and large ones only their ends") {
  CHECK(fmt::format("{}", transpose(tensor({{1, -20}, {3, 4}}))) == "[[  1,   3],\n [-20,   4]]");
  CHECK(fmt::format("{:.1f}", tensor({0.26, NAN, -INFINITY})) == "[ 0.3,  nan, -inf]");
  CHECK(fmt::format("{}", tensor(2e-7)) == "2.000e-07");
  CHECK(to_string(arange(500)) == "[  0,   1,   2,   3, ..., 496, 497, 498, 499]");
  CHECK(to_string(expand(tensor(1), {1000, 1000, 1000, 1000})).size() < 2000);
  CHECK(to_string(zeros({0, 3})) == "[] of shape [0, 3]");
  CHECK(to_string(Tensor()) == "(undefined)");
}

TEST_CASE("views share their numbers, and a clone does not") {
  const Tensor x = zeros({2, 3, 4});
  const Tensor copy = clone(x);
  const Tensor views[] = {reshape(x, {6, 4}),      permute(x, {2, 0, 1}),
                          slice(x, 2, 0, 4, 2),    select(x, 0, 0),
                          expand(x, {5, 2, 3, 4}), detach(x),
                          split(x, 1, 1).front(),  reshape(transpose(x, 0, 1), {3, 2, 2, 2})};
  x.set({0, 0, 0}, 7);
  for (const Tensor& view : views) CHECK(view.values().front() == 7);
  CHECK(copy.values().front() == 0);
}

TEST_CASE("assigning a view of a tensor to itself reads before it writes") {
  const Tensor x = reshape(arange(400), {20, 20});
  const Tensor expected = clone(transpose(x));
  x.assign(transpose(x));
  CHECK(distance(x, expected) == 0);
}

TEST_CASE("a result that is used twice gets both gradients") {
  const Tensor a = leaf(3);
  const Tensor b = leaf(4);
  const Tensor c = a + b;
  const Tensor d = a * b;
  (c + d + c * d).backward();
  CHECK(a.grad().item() == 45);
  CHECK(b.grad().item() == 37);
}

TEST_CASE("random graphs with shared results and views pass gradcheck") {
  for (int seed = 0; seed < 40; ++seed) {
    const auto graph = [&](const Tensor& a, const Tensor& b) {
      Random random(seed);
      std::vector<Tensor> made = {a, b};
      while (made.size() < 14) {
        const Tensor x = made[random.integer(std::ssize(made))];
        const Tensor y = made[random.integer(std::ssize(made))];
        const Tensor choices[] = {x + y,
                                  x - y,
                                  tanh(x * y),
                                  tanh(matmul(x, y)),
                                  transpose(x),
                                  x + mean(y, -1),
                                  expand(select(x, 1, 0), {2, 2})};
        made.push_back(choices[random.integer(std::ssize(choices))]);
      }
      return made[13] + made[12] + made[11];
    };
    CAPTURE(seed);
    manual_seed(seed);
    CHECK_THAT(gradcheck(graph, randn({2, 2}), randn({2, 2})).report, StartsWith("gradcheck pass"));
  }
}

TEST_CASE("a graph a million ops deep does not overflow the stack", "[slow]") {
  check_deep_graphs(1'000'000);
}

TEST_CASE("a deep graph is freed cleanly") { check_deep_graphs(2'000); }

TEST_CASE("backward frees what the forward pass saved, and so does dropping the graph") {
  const Tensor x = leaf({1, 2});
  std::weak_ptr<Storage> saved;
  const auto forward = [&] {
    const Tensor y = exp(x);
    saved = y.array().storage;
    return sum(y * y);
  };
  const Tensor loss = forward();
  CHECK(!saved.expired());
  loss.backward();
  CHECK(saved.expired());
  gradients(forward(), {x}, {.create_graph = true});
  CHECK(saved.expired());
}

TEST_CASE("gradients add up over backward passes until zero_grad") {
  const Tensor x = leaf(3);
  const Tensor loss = x * x;
  loss.backward({.retain_graph = true});
  const Tensor first = x.grad();
  loss.backward();
  CHECK(x.grad().item() == 12);
  CHECK(first.item() == 6);
  x.zero_grad();
  CHECK(!x.has_grad());
}

TEST_CASE("a second backward is an error, never a wrong sum") {
  const Tensor x = leaf(3);
  const Tensor shared = x * x;
  const Tensor loss = shared + x;
  loss.backward();
  CHECK_THROWS_WITH(loss.backward(), ContainsSubstring("already freed"));
  CHECK_THROWS_WITH((shared + x).backward(), ContainsSubstring("retain_graph"));
  CHECK(x.grad().item() == 7);
}

TEST_CASE("changing a tensor between forward and backward is an error that names it") {
  const Tensor w = leaf({{1, 2}, {3, 4}}).named("w");
  const Tensor ids = token_ids({0, 1});
  const Tensor y = exp(embedding(w, ids));
  const Tensor loss = sum(y) + sum(w * w);
  std::string culprit = "input 1 of multiply (w, float32 [2, 2])";
  SECTION("by set") { w.set({0, 0}, 9); }
  SECTION("through a view") { transpose(detach(w)).assign(tensor(9)); }
  SECTION("by giving it other memory") { w.reset(ones({2, 2}).array()); }
  SECTION("ids") {
    ids.set({0}, 1);
    culprit = "input 2 of embedding";
  }
  SECTION("a result") {
    y.set({0, 0}, 9);
    culprit = "input 1 of sum";
  }
  CHECK_THROWS_WITH(loss.backward(), ContainsSubstring(culprit));
}

TEST_CASE("no gradient flows through a result that was overwritten before it was used") {
  const Tensor x = leaf({1, 2});
  const Tensor scores = x * 2;
  scores.set({1}, 0);
  CHECK_THROWS_WITH(sum(scores * scores).backward(), ContainsSubstring("was overwritten"));

  select(x, 0, 0).assign(tensor(5));  // a leaf may be written to before the forward pass
  CHECK(gradients(sum(x * x), {x})[0].values() == Values{10, 4});
}

TEST_CASE("inputs that were handed one gradient do not share its memory") {
  const Tensor a = leaf({1, 2});
  const Tensor b = leaf({1, 2});
  const Tensor early = a * 10;
  sum((a + b) * 3 + early).backward();
  CHECK(a.grad().values() == Values{13, 13});
  CHECK(b.grad().values() == Values{3, 3});

  const std::vector<Tensor> grads = gradients(sum((a + b) * 3), {a, b, a});
  grads[0].set({0}, 99);
  CHECK(grads[1].values() == Values{3, 3});
  CHECK(grads[2].values() == Values{3, 3});
}

TEST_CASE("a repeated id gets the sum of its gradients, on any number of threads") {
  const Threads threads(GENERATE(1, 2));
  const Tensor table = zeros({2, GENERATE(1, 70'000)}).requires_grad();
  sum(embedding(table, token_ids({1, 1})) * tensor({{0.25}, {0.5}})).backward();
  CHECK(distance(table.grad(), expand(tensor({{0}, {0.75}}), table.shape())) == 0);
}

TEST_CASE("a broadcast input gets its gradient in its own shape") {
  const Tensor b = ones({2, 1}).requires_grad();
  const Tensor w = ones({1, 4, 5}).requires_grad();
  (sum(ones({2, 3}) * b) + sum(matmul(ones({2, 3, 4}), w))).backward();
  CHECK(distance(b.grad(), {{3}, {3}}) == 0);
  CHECK(distance(w.grad(), full({1, 4, 5}, 6)) == 0);
}

TEST_CASE("gradients at singular points and ties follow the usual conventions") {
  const Tensor x = leaf({0, -3});
  const auto slope = [&](const Tensor& y) { return gradients(sum(y), {x})[0].values(); };
  CHECK(slope(pow(x, 2)) == Values{0, -6});
  CHECK(slope(pow(x, 1)) == Values{1, 1});
  CHECK(slope(pow(x, 0)) == Values{0, 0});
  CHECK(slope(abs(x)) == Values{0, -1});
  CHECK(slope(relu(x)) == Values{0, 0});
  CHECK(slope(clamp(x, 0, 1)) == Values{1, 0});

  const Tensor tied = leaf({5, 5, 2});
  CHECK(gradients(max(tied), {tied})[0].values() == Values{0.5, 0.5, 0});
}

TEST_CASE("gradients() returns its results, for any tensor, and stores nothing") {
  const Tensor x = leaf(3);
  const Tensor unused = leaf({1, 2});
  const Tensor middle = x * x;
  CHECK(gradients(middle * 5, {middle})[0].item() == 5);
  const std::vector<Tensor> grads = gradients(middle * 5, {unused, middle, x});
  CHECK(distance(grads, {zeros({2}), tensor(5), tensor(30)}) == 0);
  CHECK(!x.has_grad());
}

TEST_CASE("an intermediate result keeps its gradient only on request") {
  const Tensor x = leaf(3);
  const Tensor kept = (x * 2).retain_grad();
  const Tensor dropped = kept * 5;
  (dropped * 7).backward();
  CHECK(kept.grad().item() == 35);
  CHECK_THROWS_WITH(dropped.grad(), ContainsSubstring("retain_grad()"));
}

TEST_CASE("NoGrad and detach cut the graph") {
  const Tensor x = leaf(3);
  {
    const NoGrad no_grad;
    CHECK(!(x * x).needs_grad());
    CHECK(!stack({x, x}).needs_grad());
  }
  CHECK(gradients(x * detach(x), {x})[0].item() == 3);
}

TEST_CASE("gradients can be differentiated again and again") {
  const Tensor x = leaf(2);
  Tensor derivative = pow(x, 4) + exp(x - 2);
  for (const double expected : {33, 49, 49, 25, 1}) {
    derivative = gradients(derivative, {x}, {.create_graph = true})[0];
    CHECK(derivative.item() == Approx(expected));
  }
}

TEST_CASE("an op of your own takes part in the graph like any other") {
  const auto hypotenuse = [](const Tensor& a, const Tensor& b) {
    return record("hypotenuse", sqrt(a * a + b * b).array(),
                  {a, [a](const Tensor& grad, const Tensor& y) { return grad * a / y; }},
                  {b, [b](const Tensor& grad, const Tensor& y) { return grad * b / y; }});
  };
  CHECK(gradcheck(hypotenuse, tensor({{3}, {5}}), tensor({4, 12})));
}

TEST_CASE("threads can differentiate over the same parameters at once") {
  const Tensor w = leaf({{1, 2}, {3, 4}});
  const auto work = [&](double scale, Tensor* total) {
    *total = zeros({2, 2});
    for (int i = 0; i < 300; ++i) *total = *total + gradients(sum(matmul(w, w)) * scale, {w})[0];
  };
  Tensor theirs;
  Tensor ours;
  std::thread other(work, -1, &theirs);
  work(1, &ours);
  other.join();
  CHECK(distance(ours / 300, {{7, 11}, {9, 13}}) == 0);
  CHECK(distance(theirs, -ours) == 0);
}

TEST_CASE("a graph may be built by several threads in turn") {
  const Tensor x = leaf(1);
  Tensor y = x;
  for (int turn = 0; turn < 4; ++turn) {
    const Tensor before = y * 1;
    std::thread([&] { y = before + before; }).join();
    y = y + before;
  }
  CHECK(gradients(y, {x})[0].item() == 81);
}

TEST_CASE("an error in a task reaches the thread that started it") {
  const Threads threads(GENERATE(1, 2));
  CHECK_THROWS_AS(run_tasks(8, [](Index i) { zeros({i == 7 ? -1 : 1}); }), Error);
}

TEST_CASE("giving a constant other memory between forward and backward is an error") {
  const Tensor x = leaf({1, 2});
  const Tensor constant = tensor({3, 4});
  const Tensor loss = sum(x * constant);
  constant.reset(tensor({5, 6}).array());
  CHECK_THROWS_WITH(loss.backward(), ContainsSubstring("input 2 of multiply was changed"));
}

TEST_CASE("tensors outlive the thread that made them, and may be freed on any other") {
  std::vector<Tensor> made;
  std::thread([&] {
    for (int i = 0; i < 200; ++i) made.push_back(full({1 + 37 * i}, i));
    std::thread([&] { made.resize(100); }).join();
    for (int i = 100; i < 200; ++i) made.push_back(full({1 + 37 * i}, i));  // in what came back
  }).join();
  for (int i = 0; i < 200; ++i) CHECK(sum(made[i]).item() == i * (1 + 37 * i));
}

TEST_CASE("tasks that run ops see the caller's modes") {
  const Threads threads(2);
  const Tensor x = leaf(1);
  const NoGrad no_grad;
  std::vector<Tensor> results(64);
  run_tasks_in_context(64, [&](Index i) { results[i] = sum(x * ones({20'000})); });
  for (const Tensor& result : results) CHECK_FALSE(result.needs_grad());
}

TEST_CASE("tasks that run ops never repeat each other's random numbers") {
  const Threads threads(GENERATE(1, 2));
  manual_seed(3);
  const bool by_dropout = GENERATE(false, true);
  std::vector<Values> draws(8);
  for (const Index first : {0, 4}) {
    run_tasks_in_context(4, [&](Index i) {
      draws[first + i] = (by_dropout ? dropout(ones({64}), 0.5) : randn({1})).values();
    });
  }
  CHECK(std::set(draws.begin(), draws.end()).size() == 8);
}
