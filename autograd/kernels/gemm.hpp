// gemm, the "general matrix multiply": the one place that calls OpenBLAS. Most of the time of a
// training step is spent here. matmul.cpp cuts batches of matrices into calls of it.
#pragma once

#include <string>

#include "autograd/shape.hpp"

namespace gradus::kernels {

// A matrix in someone else's memory. BLAS needs one of the two strides to be 1.
template <class T>
struct Matrix {
  T* data;
  Index rows, columns;
  Index row_stride, column_stride;

  T* row(Index i) const { return data + i * row_stride; }
  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  Matrix some_rows(Index begin, Index end) const {
    return {row(begin), end - begin, columns, row_stride, column_stride};
  }
  Matrix some_columns(Index begin, Index end) const {
    return {data + begin * column_stride, rows, end - begin, row_stride, column_stride};
  }
};

// c = scale·a·b, or c += scale·a·b if `add`. The column stride of c is 1. Runs on this thread.
template <class T>
void gemm(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, bool add = false,
          double scale = 1);

// OpenBLAS's version, and the CPU that it has chosen its kernels for.
std::string blas_description();

}  // namespace gradus::kernels
