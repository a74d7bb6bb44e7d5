// matmul picks its path by sizes and strides, so it gets far more of both than op_table.cpp draws.
// The numbers here are small integers, whose products and sums are exact even in float32.
#include "tests/autograd/plain.hpp"

using namespace gradus;

namespace {

Plain small_integers(const Shape& shape, Random& random) {
  Plain x{shape, Values(shape.count())};
  for (double& value : x.values) value = static_cast<double>(random.next() % 7) - 3;
  return x;
}

// Matrix number `nth` of a batch, or its transpose, times a vector.
Values times(const Plain& x, const Shape& batch, Index nth, const Values& vector, bool transposed) {
  const int rank = x.shape.rank();
  const Index rows = x.shape[rank - 2];
  const Index columns = x.shape[rank - 1];
  const Shape position = position_of(nth, batch);
  Index matrix = 0;
  for (int axis = 0; axis < rank - 2; ++axis) {
    matrix = matrix * x.shape[axis] + position[axis + batch.rank() + 2 - rank] % x.shape[axis];
  }
  const double* element = x.values.data() + matrix * rows * columns;
  Values result(transposed ? columns : rows);
  double* const y = result.data();
  const double* const v = vector.data();
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) y[transposed ? j : i] += *element++ * v[transposed ? i : j];
  }
  return result;
}

struct Factor {
  const Plain& numbers;
  bool transposed = false;
};

// Freivalds' check: if C = A·B then C·v = A·(B·v) for any v, and a wrong C fails for almost every
// v. It takes n² steps instead of n³. With `summed`, C is one matrix: the sum over the batch.
bool is_product(const Tensor& result, Factor a, Factor b, const Shape& batch, Random& random) {
  const Plain c{result.shape(), result.values()};
  const bool summed = result.rank() == 2;
  Values v(c.shape.back());
  for (double& value : v) value = static_cast<double>(1 + random.integer(1000));
  Values expected;
  for (Index nth = 0; nth < batch.count(); ++nth) {
    const Values bv = times(b.numbers, batch, nth, v, b.transposed);
    const Values abv = times(a.numbers, batch, nth, bv, a.transposed);
    if (!summed || nth == 0) expected.assign(abv.size(), 0);
    for (std::size_t i = 0; i < abv.size(); ++i) expected[i] += abv[i];
    const bool complete = !summed || nth + 1 == batch.count();
    if (complete && times(c, batch, nth, v, false) != expected) return false;
  }
  return true;
}

// The product and both gradients, with every tensor laid out at random.
void check_product(const Shape& batch, Index rows, Index inner, Index columns, Random& random) {
  const bool one_b = random.integer(3) == 0 || batch.rank() == 0;
  const Plain a = small_integers(join(batch, {rows, inner}), random);
  const Plain b = small_integers(join(one_b ? Shape() : batch, {inner, columns}), random);
  const Plain incoming = small_integers(join(batch, {rows, columns}), random);
  const DType dtype = random.integer(4) == 0 ? float64 : float32;
  const Tensor left = scattered(a, dtype, random).requires_grad();
  const Tensor right = scattered(b, dtype, random).requires_grad();
  const Tensor arriving = scattered(incoming, dtype, random);
  const bool with_bias = one_b && random.integer(2) == 0;
  const Tensor bias = scattered(small_integers({columns}, random), dtype, random);
  INFO(fmt::format("{} {} with strides {}, by {} with strides {}; gradient's strides {}; bias {}",
                   dtype, a.shape, left.strides(), b.shape, right.strides(), arriving.strides(),
                   with_bias));

  const Tensor result = with_bias ? linear(left, right, bias) - bias : matmul(left, right);
  REQUIRE(result.shape() == incoming.shape);
  REQUIRE(is_product(result, {a}, {b}, batch, random));
  const std::vector<Tensor> grads = pull_back(result, arriving, {left, right});
  REQUIRE(is_product(grads[0], {incoming}, {b, true}, batch, random));
  REQUIRE(is_product(grads[1], {a, true}, {incoming}, batch, random));
}

// From 1 up to `limit`: small as often as large, and often at or beside a multiple of 16.
Index any_size(Index limit, Random& random) {
  const auto size = static_cast<Index>(std::pow(limit, random.uniform()));
  return size > 16 && random.integer(2) == 0 ? size / 16 * 16 + random.integer(3) - 1 : size;
}

void check_products(int count, Index longest, Index most_elements, Random& random) {
  while (count > 0) {
    Shape batch;
    for (Index rank = random.integer(3); rank > 0; --rank) batch.push_back(any_size(9, random));
    const Index rows = any_size(longest, random);
    const Index inner = any_size(longest, random);
    const Index columns = any_size(longest, random);
    const Index elements = batch.count() * (rows * inner + inner * columns + rows * columns);
    if (elements > most_elements || elements < most_elements / 16) continue;
    const Threads threads(1 + count-- % 2);
    check_product(batch, rows, inner, columns, random);
  }
}

}  // namespace

TEST_CASE("matmul is exact for the smallest sizes, in every layout") {
  Random random(1);
  for (Index nth = 0; nth < 4 * 4 * 4 * 12; ++nth) {
    const Shape sizes = position_of(nth, {12, 4, 4, 4});
    const Shape batch = Shape{2, 3}.axes(0, static_cast<int>(nth % 3));
    check_product(batch, sizes[1], sizes[2], sizes[3], random);
  }
}

TEST_CASE("matmul is exact for random sizes and layouts, on one thread and on two") {
  Random random(2);
  check_products(300, 100, 4'000, random);
  check_products(60, 600, 60'000, random);
  check_product({}, 130, 129, 131, random);
}

TEST_CASE("matmul is exact for large sizes, on one thread and on two", "[slow]") {
  Random random(3);
  check_products(300, 600, 60'000, random);
  check_products(60, 5000, 800'000, random);
  for (const int count : {1, 2}) {
    const Threads threads(count);
    for (const Shape& sizes : {Shape{512, 256, 1024},
                               {513, 1025, 257},
                               {1, 768, 3072},
                               {384, 32, 64},
                               {32, 4001, 33},
                               {300, 128, 4001}}) {
      check_product({}, sizes[0], sizes[1], sizes[2], random);
    }
    check_product({2, 4}, 257, 32, 257, random);
    check_product({32, 4}, 64, 64, 16, random);
  }
}

TEST_CASE("an empty product is zeros, even in a recycled buffer") {
  full({2, 3}, NAN);
  CHECK(matmul(ones({2, 0}), ones({0, 3})).values() == Values(6, 0));
  full({1, 3}, NAN);
  CHECK(matmul(ones({1, 0}), ones({0, 3})).values() == Values(3, 0));
}

TEST_CASE("a NaN in a recycled buffer never reaches a product, but one in an input does") {
  for (const Index rows : {1, 2, 40}) {
    full({rows, 33}, NAN);
    CHECK(matmul(ones({rows, 5}), ones({5, 33})).values() == Values(rows * 33, 5));
    CHECK(std::isnan(matmul(ones({rows, 5}), full({5, 33}, NAN)).at({-1, -1})));
  }
}
