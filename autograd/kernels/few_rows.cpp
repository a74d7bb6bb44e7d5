#include "autograd/kernels/few_rows.hpp"

#include <algorithm>

#include "autograd/kernels/blas.hpp"
#include "autograd/kernels/gemm.hpp"
#include "autograd/kernels/storage.hpp"

namespace gradus::kernels {
namespace {

constexpr Index small_product = 1'000'000;  // the most multiplications that those kernels take
constexpr Index handful = 8;

// b is stored by rows: add up what each thin band of them gives.
template <class T>
void by_bands(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T scale) {
  constexpr Index depth = 32;
  const Index width = small_product / (depth * c.rows) / 64 * 64;
  for (Index k = 0; k < b.rows; k += depth) {
    const Index k_end = std::min(b.rows, k + depth);
    for (Index j = 0; j < c.columns; j += width) {
      const Index j_end = std::min(c.columns, j + width);
      blas_gemm(a.some_columns(k, k_end), b.some_rows(k, k_end).some_columns(j, j_end),
                c.some_columns(j, j_end), k > 0, scale);
    }
  }
}

// b is stored by columns: each result is a dot product, for which there is a kernel too.
template <class T>
void by_dot_products(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T scale) {
  constexpr Index most_results = 1200;
  const Index fitting = std::min(most_results, small_product / b.rows) / c.rows;
  const Index width = std::max<Index>(fitting / 4 * 4, 4);
  for (Index j = 0; j < c.columns; j += width) {
    const Index j_end = std::min(c.columns, j + width);
    blas_gemm(a, b.some_columns(j, j_end), c.some_columns(j, j_end), false, scale);
  }
}

// The same with more rows: cᵀ = bᵀ·aᵀ, so that only the small a and c have to be transposed.
template <class T>
void by_transposing(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T scale) {
  constexpr Index width = 480;
  const Index stride = (c.rows + 15) / 16 * 16;
  const Storage memory((b.rows + width) * stride * Index{sizeof(T)});
  const Matrix<T> a_transposed{static_cast<T*>(memory.bytes), b.rows, c.rows, stride, 1};
  copy_matrix(a.transposed(), a_transposed);
  for (Index j = 0; j < c.columns; j += width) {
    const Index j_end = std::min(c.columns, j + width);
    const Matrix<T> part{a_transposed.row(b.rows), j_end - j, c.rows, stride, 1};
    gemm_in_tiles(b.some_columns(j, j_end).transposed(), a_transposed, part, {.scale = scale});
    copy_matrix(part.transposed(), c.some_columns(j, j_end));
  }
}

}  // namespace

template <class T>
bool has_few_rows(const Matrix<T>& a, const Matrix<T>& b) {
  if (a.rows == 1 || !a.by_rows()) return false;
  if (b.by_rows()) return a.rows <= handful && b.rows * b.columns >= 200'000;
  if (a.rows <= handful) return b.rows >= 32;
  return 4 * a.rows <= std::min(b.rows, b.columns);
}

template <class T>
void gemm_of_few_rows(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, T scale) {
  if (b.by_rows()) return by_bands(a, b, c, scale);
  if (a.rows <= handful) return by_dot_products(a, b, c, scale);
  by_transposing(a, b, c, scale);
}

template bool has_few_rows(const Matrix<float>&, const Matrix<float>&);
template bool has_few_rows(const Matrix<double>&, const Matrix<double>&);
template void gemm_of_few_rows(const Matrix<float>&, const Matrix<float>&, const Matrix<float>&,
                               float);
template void gemm_of_few_rows(const Matrix<double>&, const Matrix<double>&, const Matrix<double>&,
                               double);

}  // namespace gradus::kernels
