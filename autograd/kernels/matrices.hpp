// An array seen as a batch of matrices: its last two axes are rows and columns.
#pragma once

#include "autograd/kernels/gemm.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus::kernels {

// x itself if BLAS can read its matrices where they lie, or else a copy.
inline Array for_blas(const Array& x, DType dtype) {
  const int rank = x.shape().rank();
  const Index rows = x.shape()[rank - 2];
  const Index columns = x.shape()[rank - 1];
  const Index row_stride = x.layout.strides[rank - 2];
  const Index column_stride = x.layout.strides[rank - 1];
  const bool by_rows = (column_stride == 1 || columns == 1) && (row_stride >= columns || rows == 1);
  const bool by_columns =
      (row_stride == 1 || rows == 1) && column_stride >= rows && columns > 1 && column_stride != 1;
  return to(by_rows || by_columns ? x : clone(x), dtype);
}

// The matrices of x, whose leading axes are broadcast to `batch` and counted row after row.
template <class T>
class Matrices {
 public:
  Matrices(const Array& x, const Shape& batch) {
    const int rank = x.shape().rank();
    layout_ = x.layout.expanded(join(batch, x.shape().axes(rank - 2, rank)));
    first_ = {x.data<T>(), x.shape()[rank - 2], x.shape()[rank - 1], x.layout.strides[rank - 2],
              x.layout.strides[rank - 1]};
  }

  Matrix<T> operator[](Index nth) const {
    Matrix<T> matrix = first_;
    for (int axis = layout_.shape.rank() - 3; axis > 0; --axis) {
      matrix.data += nth % layout_.shape[axis] * layout_.strides[axis];
      nth /= layout_.shape[axis];
    }
    matrix.data += nth * layout_.strides[0];
    return matrix;
  }

 private:
  Layout layout_;
  Matrix<T> first_;
};

}  // namespace gradus::kernels
