// A few rows by a large matrix, as when decoding a handful of sequences. Each weight is used so few
// times that fetching it is the cost, so b is read once, in the order in which it lies, and never
// copied. gemm() comes here when OpenBLAS has the small kernels that gemm.cpp describes.
#pragma once

#include "autograd/kernels/matrix.hpp"

namespace gradus::kernels {

template <class T>
bool has_few_rows(const Matrix<T>& a, const Matrix<T>& b);

// c = scale·a·b, if has_few_rows(a, b).
template <class T>
void gemm_of_few_rows(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T scale);

}  // namespace gradus::kernels
