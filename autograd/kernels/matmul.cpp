// Batched matrix products: one gemm for each matrix in the batch.
#include <algorithm>
#include <vector>

#include "autograd/kernels/matrices.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {
namespace {

constexpr Index products_per_addition = 8;  // gemm is this much quicker than an elementwise loop

// One row by a large matrix only waits for memory, which comes fastest in long runs. So each thread
// takes a band of whole rows of b, and their results are added up.
template <class T>
void multiply_row_in_bands(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c,
                           const T* bias, Index bands) {
  const Array memory = Array::empty({bands, c.columns}, sizeof(T) == 4 ? float32 : float64);
  const Matrix<T> parts = matrix_of<T>(memory);
  run_tasks(bands, [&](Index band) {
    const Index begin = b.rows * band / bands;
    const Index end = b.rows * (band + 1) / bands;
    gemm(a.some_columns(begin, end), b.some_rows(begin, end), parts.some_rows(band, band + 1));
  });
  std::vector<T> ones(bands, 1);
  gemm({ones.data(), 1, bands, bands, 1}, parts, c, {.bias = bias});
}

// A single product is split between threads along the longer side of its result.
template <class T>
void multiply_one(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, const T* bias) {
  const Index work = a.columns * (c.rows * c.columns / products_per_addition + c.columns);
  if (threads_for(work) == 1) {
    gemm(a, b, c, {.bias = bias});
  } else if (c.rows == 1 && b.by_rows()) {
    multiply_row_in_bands(a, b, c, bias, threads_for(work));
  } else if (c.rows >= c.columns) {
    parallel_for(c.rows, work / c.rows, [&](Index begin, Index end) {
      gemm(a.some_rows(begin, end), b, c.some_rows(begin, end), {.bias = bias});
    });
  } else {
    constexpr Index unit = 16;  // columns that share a line of the cache stay with one thread
    const Index units = (c.columns + unit - 1) / unit;
    parallel_for(units, work / units, [&](Index first, Index last) {
      const Index begin = first * unit;
      const Index end = std::min(c.columns, last * unit);
      gemm(a, b.some_columns(begin, end), c.some_columns(begin, end),
           {.bias = bias != nullptr ? bias + begin : nullptr});
    });
  }
}

template <class T>
void multiply_batch(const Array& a, const Array& b, const Array& c) {
  const Shape batch = c.shape().axes(0, c.shape().rank() - 2);
  const Index count = batch.count();
  const Index work_each = c.shape().count() / count * a.shape().back() / products_per_addition;
  parallel_for(count, work_each + 200, [&](Index begin, Index end) {
    Matrices<T> left(a, batch, begin);
    Matrices<T> right(b, batch, begin);
    Matrices<T> result(c, batch, begin);
    for (Index i = begin; i < end; ++i)
      multiply_one<T>(left.next(), right.next(), result.next(), nullptr);
  });
}

// With one matrix on the right, the whole batch on the left is one tall matrix: a single gemm.
Array matmul_by_matrix(const Array& a, const Array& b, const Array* bias, DType dtype) {
  const int last = a.shape().rank() - 1;
  const Index rows = a.shape().axes(0, last).count();
  const Index columns = b.shape()[1];
  const Array tall = reshape(borrowed(a), {rows, b.shape()[0]});
  const Array left = for_blas(tall, dtype);
  const Array right = for_blas(b, dtype);
  const Array biases = bias != nullptr ? packed(*bias, dtype) : Array();
  Array c = Array::empty(a.shape().with(last, columns), dtype);
  with_float_type(dtype, [&]<class T>(T) {
    multiply_one(matrix_of<T>(left), matrix_of<T>(right), {c.data<T>(), rows, columns, columns, 1},
                 bias != nullptr ? biases.data<T>() : nullptr);
  });
  return c;
}

}  // namespace

Array matmul(const Array& a, const Array& b, const Array* bias) {
  const int a_rank = a.shape().rank();
  const int b_rank = b.shape().rank();
  const DType dtype = wider(wider(a.dtype, b.dtype), bias != nullptr ? bias->dtype : float32);
  if (b_rank == 2) return matmul_by_matrix(a, b, bias, dtype);

  const Array left = for_blas(a, dtype);
  const Array right = for_blas(b, dtype);
  const Shape batch =
      broadcast(a.shape().axes(0, a_rank - 2), b.shape().axes(0, b_rank - 2)).value_or(Shape());
  const Shape shape = join(batch, {a.shape()[a_rank - 2], b.shape().back()});

  // If b's matrices are interleaved, as attention's heads are, so are the result's. Merging the
  // heads afterwards then copies nothing.
  const bool like_b = b_rank == shape.rank() && right.layout.memory_order().back() == b_rank - 1;
  Array c = like_b ? Array::empty_like(shape, dtype, right.layout) : Array::empty(shape, dtype);
  if (shape.count() > 0)
    with_float_type(dtype, [&]<class T>(T) { multiply_batch<T>(left, right, c); });
  return c;
}

}  // namespace gradus::kernels
