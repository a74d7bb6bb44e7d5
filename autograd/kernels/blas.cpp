#include "autograd/kernels/blas.hpp"

#include <cblas.h>

#include <algorithm>
#include <limits>
#include <mutex>

#include "autograd/error.hpp"

namespace gradus::kernels {
namespace {

// Our threads own the cores, so OpenBLAS must start none; some of its builds keep that setting for
// each thread. Its builds without threads may not be called by two at once, so those take turns.
std::unique_lock<std::mutex> enter_blas() {
  static std::mutex turn;
  static thread_local const bool take_turns = [] {
    const std::lock_guard lock(turn);
    openblas_set_num_threads(1);
    return openblas_get_parallel() == OPENBLAS_SEQUENTIAL;
  }();
  return take_turns ? std::unique_lock(turn) : std::unique_lock<std::mutex>();
}

// Given a bad size, BLAS prints a line and leaves the result unwritten, so we check first.
blasint blas_size(Index size) {
  if (size > std::numeric_limits<blasint>::max()) {
    fail("matmul", fmt::format("a size or stride of {} is more than OpenBLAS can take", size));
  }
  return static_cast<blasint>(size);
}

// BLAS describes a matrix by whether it is stored transposed, and by the distance from one stored
// row to the next. So a transposed view costs nothing.
struct Stored {
  CBLAS_TRANSPOSE transpose;
  blasint stride;
};

template <class T>
Stored stored(const Matrix<T>& m) {
  if (m.by_rows()) {
    return {CblasNoTrans, blas_size(m.rows == 1 ? m.columns : m.row_stride)};
  }
  return {CblasTrans, blas_size(m.column_stride)};
}

template <class T>
struct Blas;
template <>
struct Blas<float> {
  static constexpr auto gemm = cblas_sgemm;
  static constexpr auto gemv = cblas_sgemv;
};
template <>
struct Blas<double> {
  static constexpr auto gemm = cblas_dgemm;
  static constexpr auto gemv = cblas_dgemv;
};

// One row times a matrix, as when decoding a token: gemv reads b once and never repacks it.
template <class T>
void blas_gemv(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T scale) {
  const Stored right = stored(b);
  const bool by_rows = right.transpose == CblasNoTrans;
  Blas<T>::gemv(CblasRowMajor, by_rows ? CblasTrans : CblasNoTrans,
                blas_size(by_rows ? b.rows : b.columns), blas_size(by_rows ? b.columns : b.rows),
                scale, b.data, right.stride, a.data,
                a.columns == 1 ? 1 : blas_size(a.column_stride), 1, c.data, 1);
}

}  // namespace

template <class T>
void blas_gemm(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, bool add, T scale) {
  if (!add && (a.columns == 0 || c.rows == 1)) {
    for (Index i = 0; i < c.rows; ++i) std::fill_n(c.row(i), c.columns, T(0));
  }
  if (a.columns == 0) return;  // a sum of no terms

  const std::unique_lock turn = enter_blas();
  if (c.rows == 1) return blas_gemv(a, b, c, scale);
  const Stored left = stored(a);
  const Stored right = stored(b);
  Blas<T>::gemm(CblasRowMajor, left.transpose, right.transpose, blas_size(c.rows),
                blas_size(c.columns), blas_size(a.columns), scale, a.data, left.stride, b.data,
                right.stride, add ? 1 : 0, c.data, stored(c).stride);
}

template void blas_gemm(const Matrix<float>&, const Matrix<float>&, const Matrix<float>&, bool,
                        float);
template void blas_gemm(const Matrix<double>&, const Matrix<double>&, const Matrix<double>&, bool,
                        double);

bool blas_has_small_kernels() {
  const std::string_view core = openblas_get_corename();
  return core == "SkylakeX" || core == "Cooperlake" || core == "SapphireRapids";
}

std::string blas_description() {
  return fmt::format("{}; kernels for {}", openblas_get_config(), openblas_get_corename());
}

}  // namespace gradus::kernels
