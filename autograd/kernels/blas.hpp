// The one place that calls OpenBLAS. Most of the time of a training step is spent below here.
#pragma once

#include <string>

#include "autograd/kernels/matrix.hpp"

namespace gradus::kernels {

// c = scale·a·b, or c += scale·a·b if `add`, in one call on this thread. c is stored by rows.
template <class T>
void blas_gemm(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, bool add, T scale);

// Whether OpenBLAS has separate kernels for small products on this CPU; gemm.cpp makes use of them.
bool blas_has_small_kernels();

// OpenBLAS's version, and the CPU that it has chosen its kernels for.
std::string blas_description();

}  // namespace gradus::kernels
