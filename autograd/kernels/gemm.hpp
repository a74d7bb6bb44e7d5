// gemm, the "general matrix multiply": one matrix product, on this thread. matmul.cpp cuts batches
// into calls of it, and blas.cpp hands the arithmetic to OpenBLAS.
#pragma once

#include "autograd/kernels/blas.hpp"

namespace gradus::kernels {

template <class T>
struct GemmOptions {
  bool add = false;         // to what c holds already
  T scale = 1;              // for a·b
  const T* bias = nullptr;  // one number for each column
};

// c = a·b, where c is stored by rows.
template <class T>
void gemm(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, GemmOptions<T> options = {});

// The way that gemm takes on CPUs where it is faster. It is right on any, if no side is empty.
template <class T>
void gemm_in_tiles(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c,
                   GemmOptions<T> options);

}  // namespace gradus::kernels
