// Which way gemm goes depends on the CPU, so the tiles are tested by name.
#include "autograd/autograd.hpp"
#include "autograd/kernels/few_rows.hpp"
#include "autograd/kernels/matrices.hpp"
#include "tests/test.hpp"

using namespace gradus;

namespace {

// A window on a wider matrix, so that its rows lie apart; stored by rows or by columns.
Tensor window(Index rows, Index columns, DType dtype, bool by_rows, Random& random) {
  if (!by_rows) return transpose(window(columns, rows, dtype, true, random));
  return slice(rand({rows, columns + random.integer(2) * 130}, dtype) - 0.5, 1, 0, columns);
}

}  // namespace

TEST_CASE("a product in tiles equals one call of BLAS, for any strides, scale and bias") {
  Random random(3);
  manual_seed(3);
  for (int round = 0; round < 40; ++round) {
    const DType dtype = round % 2 == 0 ? float32 : float64;
    const Index rows = 1 + random.integer(round % 5 == 0 ? 700 : 70);
    const Index inner = 1 + random.integer(round % 3 == 0 ? 600 : 40);
    const Index columns = 1 + random.integer(round % 7 == 0 ? 300 : 80);
    const Tensor a = window(rows, inner, dtype, random.integer(2) == 0, random);
    const Tensor b = window(inner, columns, dtype, random.integer(2) == 0, random);
    const Tensor bias = rand({columns}, dtype);
    const Tensor tiled = window(rows, columns, dtype, true, random);
    const Tensor whole = clone(tiled);
    const bool add = random.integer(2) == 0;

    kernels::with_float_type(dtype, [&]<class T>(T) {
      const auto matrix = [](const Tensor& x) { return kernels::matrix_of<T>(x.array()); };
      kernels::blas_gemm<T>(matrix(a), matrix(b), matrix(whole), add, 0.5);
      kernels::gemm_in_tiles<T>(matrix(a), matrix(b), matrix(tiled),
                                {add, 0.5, bias.array().data<T>()});
    });
    CAPTURE(round, rows, inner, columns);
    CHECK(max(abs(tiled - (whole + bias))).item() < (dtype == float32 ? 1e-4 : 1e-12));
  }
}

TEST_CASE("each way of multiplying a few rows by a large matrix equals one call of BLAS") {
  Random random(4);
  manual_seed(4);
  const Index rows = GENERATE(2, 5, 8, 9, 33);
  const bool by_rows = GENERATE(true, false) && rows <= 8;
  const Index inner = 140 + random.integer(200);
  const Index columns = 4000 + random.integer(100);
  const Tensor a = window(rows, inner, float32, true, random);
  const Tensor b = window(inner, columns, float32, by_rows, random);
  const Tensor found = window(rows, columns, float32, true, random);
  const Tensor whole = clone(found);

  const auto matrix = [](const Tensor& x) { return kernels::matrix_of<float>(x.array()); };
  REQUIRE(kernels::has_few_rows(matrix(a), matrix(b)));
  kernels::blas_gemm<float>(matrix(a), matrix(b), matrix(whole), false, 0.5);
  kernels::gemm_of_few_rows<float>(matrix(a), matrix(b), matrix(found), 0.5);
  CHECK(max(abs(found - whole)).item() < 1e-4);
}
