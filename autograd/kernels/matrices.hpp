// An array seen as a batch of matrices: its last two axes are rows and columns.
#pragma once

#include "autograd/kernels/gemm.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus::kernels {

// The first matrix of the batch.
template <class T>
Matrix<T> matrix_of(const Array& x) {
  const int rank = x.shape().rank();
  return {x.data<T>(), x.shape()[rank - 2], x.shape()[rank - 1], x.layout.strides[rank - 2],
          x.layout.strides[rank - 1]};
}

// x borrowed, if it has that dtype and BLAS can read its matrices where they lie, or else a copy.
inline Array for_blas(const Array& x, DType dtype) {
  const bool readable = x.dtype == dtype && with_float_type(dtype, [&]<class T>(T) {
                          const Matrix<T> m = matrix_of<T>(x);
                          if (m.by_rows()) return m.row_stride >= m.columns || m.rows == 1;
                          return (m.row_stride == 1 || m.rows == 1) && m.column_stride >= m.rows;
                        });
  return readable ? borrowed(x) : packed(x, dtype);
}

// The matrices of x one after another, from the nth on, with its leading axes broadcast to `batch`.
template <class T>
class Matrices {
 public:
  Matrices(const Array& x, const Shape& batch, Index nth)
      : matrix_(matrix_of<T>(x)), position_(batch) {
    layout_ = x.layout.expanded(join(batch, {matrix_.rows, matrix_.columns}));
    for (int axis = batch.rank() - 1; axis >= 0; nth /= batch[axis--]) {
      position_[axis] = nth % batch[axis];
      offset_ += position_[axis] * layout_.strides[axis];
    }
  }

  Matrix<T> next() {
    Matrix<T> matrix = matrix_;
    matrix.data += offset_;
    for (int axis = position_.rank() - 1; axis >= 0; --axis) {
      offset_ += layout_.strides[axis];
      if (++position_[axis] < layout_.shape[axis]) break;
      offset_ -= position_[axis] * layout_.strides[axis];
      position_[axis] = 0;
    }
    return matrix;
  }

 private:
  Matrix<T> matrix_;
  Shape position_;
  Layout layout_;
  Index offset_ = 0;
};

}  // namespace gradus::kernels
