// Batched matrix products: one gemm for each matrix in the batch.
#include "autograd/kernels/matrices.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {
namespace {

constexpr Index products_per_addition = 8;  // gemm is this much quicker than an elementwise loop

// A single product is split between threads along the longer side of its result.
template <class T>
void multiply_one(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, bool add) {
  const Index work = a.columns * (c.rows * c.columns / products_per_addition + c.columns);
  if (threads_for(work) == 1) {
    gemm(a, b, c, add);
  } else if (c.rows >= c.columns) {
    parallel_for(c.rows, work / c.rows, [&](Index begin, Index end) {
      gemm(a.some_rows(begin, end), b, c.some_rows(begin, end), add);
    });
  } else {
    parallel_for(c.columns, work / c.columns, [&](Index begin, Index end) {
      gemm(a, b.some_columns(begin, end), c.some_columns(begin, end), add);
    });
  }
}

template <class T>
void multiply_all(const Array& a, const Array& b, const Array& c, bool add) {
  const Shape batch = c.shape().axes(0, c.shape().rank() - 2);
  const Matrices<T> left(a, batch);
  const Matrices<T> right(b, batch);
  const Matrices<T> result(c, batch);
  const Index count = batch.count();
  if (count == 1) return multiply_one(left[0], right[0], result[0], add);

  const Index work_each = c.shape().count() / count * a.shape().back() / products_per_addition;
  parallel_for(count, work_each + 500, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) gemm(left[i], right[i], result[i], add);
  });
}

}  // namespace

Array matmul(const Array& a, const Array& b, const Array* bias) {
  const int a_rank = a.shape().rank();
  const int b_rank = b.shape().rank();
  const Index columns = b.shape().back();

  // With one matrix on the right, the whole batch on the left is one tall matrix: a single gemm.
  if (a_rank > 2 && b_rank == 2) {
    const Index rows = a.shape().axes(0, a_rank - 1).count();
    const Array product = matmul(reshape(a, {rows, a.shape().back()}), b, bias);
    return reshape(product, a.shape().with(a_rank - 1, columns));
  }

  const DType dtype = wider(wider(a.dtype, b.dtype), bias != nullptr ? bias->dtype : float32);
  const Array left = for_blas(a, dtype);
  const Array right = for_blas(b, dtype);
  const Shape batch =
      broadcast(a.shape().axes(0, a_rank - 2), b.shape().axes(0, b_rank - 2)).value_or(Shape());
  const Shape shape = join(batch, {a.shape()[a_rank - 2], columns});

  // If b's matrices are interleaved, as attention's heads are, so are the result's. Merging the
  // heads afterwards then copies nothing.
  const bool like_b = b_rank == shape.rank() && right.layout.memory_order().back() == b_rank - 1;
  Array c = like_b ? Array::empty_like(shape, dtype, right.layout) : Array::empty(shape, dtype);
  if (shape.count() == 0) return c;

  if (bias != nullptr) copy(*bias, c);
  if (dtype == float32) {
    multiply_all<float>(left, right, c, bias != nullptr);
  } else {
    multiply_all<double>(left, right, c, bias != nullptr);
  }
  return c;
}

}  // namespace gradus::kernels
