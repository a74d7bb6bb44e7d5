// Matrix: a two-axis window on someone else's memory, for the kernels that call BLAS.
#pragma once

#include "autograd/shape.hpp"

namespace gradus::kernels {

// One of the two strides is 1, unless that axis has a single entry.
template <class T>
struct Matrix {
  T* data;
  Index rows, columns;
  Index row_stride, column_stride;

  bool by_rows() const { return column_stride == 1 || columns == 1; }  // or else by columns
  T* row(Index i) const { return data + i * row_stride; }
  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  Matrix some_rows(Index begin, Index end) const {
    return {row(begin), end - begin, columns, row_stride, column_stride};
  }
  Matrix some_columns(Index begin, Index end) const {
    return {data + begin * column_stride, rows, end - begin, row_stride, column_stride};
  }
};

// `into` is stored by rows; `from` may be stored either way.
template <class T>
void copy_matrix(const Matrix<T>& from, const Matrix<T>& into);

}  // namespace gradus::kernels
