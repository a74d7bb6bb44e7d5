#include "tests/autograd/helpers.hpp"
#include "transformer/blocked_attention.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

namespace {

// With equal scores, each query gets the mean of the values 1, 2, 3, ... that it may see.
Tensor mean_of_visible(Index queries, Index keys, const Mask& mask) {
  const Tensor values = reshape(arange(keys) + 1, {1, 1, keys, 1});
  const Tensor output = attention(zeros({1, 1, queries, 1}), zeros({1, 1, keys, 1}), values, mask);
  return reshape(output, {queries});
}

Mask random_mask(const Shape& scores, Random& random) {
  const Index queries = scores[2];
  const Index keys = scores[3];
  const Mask causal =
      keys >= queries && random.integer(2) == 0 ? Mask::causal(queries, keys) : Mask::all();
  const Mask others[] = {Mask::all(), Mask::padding(randint(3, {scores[0], keys})),
                         Mask::allowing(rand(scores) < 0.3),
                         Mask::allowing(transpose(rand({keys, queries}) < 0.5)),
                         Mask::allowing(rand({queries, 1}) < 0.7)};  // some rows see nothing
  return causal & others[random.integer(std::ssize(others))];
}

void check_blocked_attention(int trials, Index longest) {
  for (int seed = 0; seed < trials; ++seed) {
    Random random(seed);
    manual_seed(seed);
    const Threads threads(1 + seed % 2);
    const DType dtype = random.integer(2) == 0 ? float32 : float64;
    const Index batch = 1 + random.integer(2);
    const Index heads = 1 + random.integer(3);
    const Index keys = 1 + random.integer(longest);
    const Index queries = random.integer(2) == 0 ? keys : 1 + random.integer(longest);
    const Index d_k = 1 + random.integer(std::min<Index>(longest / 4, 82));
    const Index d_v = 1 + random.integer(std::min<Index>(longest / 4, 82));
    const auto draw = [&](Index length, Index width) {
      const Tensor x = rand({batch, length, heads, width}, dtype) * 4 - 2;
      const Tensor layouts[] = {transpose(x, 1, 2), clone(transpose(x, 1, 2)),
                                transpose(clone(permute(x, {0, 2, 3, 1})))};
      return layouts[random.integer(3)];
    };
    const std::vector<Tensor> inputs = {draw(queries, d_k).requires_grad(),
                                        draw(keys, d_k).requires_grad(),
                                        draw(keys, d_v).requires_grad()};
    const Tensor weights = draw(queries, d_v);
    const Mask mask = random_mask({batch, heads, queries, keys}, random);
    CAPTURE(seed, queries, keys, d_k, d_v, mask.is_causal());

    const Tensor plain = attention(inputs[0], inputs[1], inputs[2], mask);
    const Tensor blocked = blocked_attention(inputs[0], inputs[1], inputs[2], mask);
    const double tolerance = dtype == float32 ? 1e-4 : 1e-12;
    REQUIRE(distance(blocked, plain) < tolerance);
    REQUIRE(distance(gradients(sum(blocked * weights), inputs),
                     gradients(sum(plain * weights), inputs)) < tolerance);
  }
}

}  // namespace

TEST_CASE("scores are divided by the square root of d_k") {
  const Tensor keys = expand(tensor({{112.0 / 64}, {96.0 / 64}}), {2, 64});
  CHECK(distance(attention(ones({1, 64}), keys, eye(2)), {{0.8808, 0.1192}}) < 1e-4);
}

TEST_CASE("a mask says what may be seen") {
  CHECK(distance(mean_of_visible(3, 3, Mask::causal(3)), {1, 1.5, 2}) < 1e-6);
  CHECK(distance(mean_of_visible(2, 5, Mask::causal(2, 5)), {2.5, 3}) < 1e-6);
  const Mask padding = Mask::padding(token_ids({{7, 0, 7}}));
  CHECK(distance(mean_of_visible(3, 3, padding), {2, 2, 2}) < 1e-6);
  CHECK(distance(mean_of_visible(3, 3, padding & Mask::causal(3)), {1, 1, 2}) < 1e-6);
  const Mask own = Mask::allowing(tensor({0, 1, 1}));
  CHECK(distance(mean_of_visible(3, 3, Mask::causal(3) & own & padding), {0, 0, 3}) < 1e-6);
  CHECK_THAT(fmt::format("{}", Mask::causal(2, 3)), EndsWith("\n# # .\n# # #"));
}

TEST_CASE("a query with nothing to see gives zeros, and zero gradients") {
  const Tensor x = randn({2, 3}).requires_grad();
  const Mask nothing = Mask::allowing(zeros({1, 2}));
  CHECK(softmax(hide(ones({1, 2}), nothing)).values() == Values{0, 0});
  const Tensor output = attention(slice(x, 0, 0, 1), x, x, nothing);
  CHECK(output.values() == Values(3, 0));
  CHECK(gradients(sum(output), {x})[0].values() == Values(6, 0));
}

TEST_CASE("a mask that could mean something else is refused") {
  const Tensor scores = zeros({2, 1, 3, 3});
  refuses([] { Mask::allowing(tensor({0, -INFINITY})); }, "mask: the grid holds -inf");
  refuses([] { Mask::causal(3, 2); }, "causal mask: 3 queries cannot be the last of 2 keys");
  refuses([&] { hide(scores, Mask::causal(1)); }, "hide: a mask [1, 1] does not fit");
  refuses([&] { hide(scores, Mask::padding(token_ids({{1, 1}}))); }, "hide: a mask [1, 1, 1, 2]");
}

TEST_CASE("attention passes gradcheck under a mask") {
  manual_seed(1);
  const Mask mask = Mask::causal(2, 3) & Mask::padding(token_ids({{1, 0, 1}}));
  CHECK(gradcheck([&](auto q, auto k, auto v) { return attention(q, k, v, mask); },
                  randn({1, 2, 2, 3}), randn({1, 2, 3, 3}), randn({1, 2, 3, 2})));
}

TEST_CASE("splitting heads and merging them again copies nothing") {
  const Tensor x = reshape(arange(8), {1, 2, 4});
  const Tensor heads = split_heads(x, 2);
  CHECK(heads.values() == Values{0, 1, 4, 5, 2, 3, 6, 7});
  CHECK(distance(merge_heads(heads), x) == 0);
  CHECK(merge_heads(heads).array().storage == x.array().storage);
}

TEST_CASE("blocked attention equals attention() in values and gradients") {
  check_blocked_attention(40, 20);
  check_blocked_attention(6, 200);
}

TEST_CASE("blocked attention equals attention() over many blocks", "[slow]") {
  check_blocked_attention(60, 330);
  check_blocked_attention(16, 1300);
}

TEST_CASE("positions are the paper's sines and cosines, for an odd width too") {
  CHECK(distance(sinusoidal_positions(2, 4),
                 {{0, 1, 0, 1}, {0.841471, 0.540302, 0.010000, 0.999950}}) < 1e-6);
  CHECK(distance(sinusoidal_positions(2, 3), {{0, 1, 0}, {0.841471, 0.540302, 0.002154}}) < 1e-6);
}

TEST_CASE("blocked attention's gradients stay right when the scores are huge") {
  manual_seed(0);
  const Index length = GENERATE(130, 600);
  const double size = GENERATE(1e3, 1e5);
  const bool tied = GENERATE(false, true);
  const Shape shape{1, 1, length, 32};
  const Tensor query = (tied ? ones(shape) : randn(shape)) * size;
  const Tensor key = (tied ? ones(shape) : randn(shape)) * size;
  const Tensor value = randn(shape).requires_grad();
  const Tensor output = blocked_attention(query, key, value, Mask::causal(length));
  // Each query's weights sum to 1, so the values' gradients add up to the number of queries.
  const Tensor grad = gradients(sum(output), {value})[0];
  CHECK(distance(sum(grad, 2) / static_cast<double>(length), ones({1, 1, 32})) < 1e-5);
}
