#include "autograd/kernels/gemm.hpp"

#include <algorithm>

#include "autograd/kernels/few_rows.hpp"
#include "autograd/kernels/simd.hpp"

namespace gradus::kernels {
namespace {

template <class T>
void add_bias(const T* bias, const Matrix<T> c) {
  if (bias == nullptr) return;
  for (Index j = 0; j < c.columns; j += 4 * lanes<T>) {
    const Index end = std::min(c.columns, j + 4 * lanes<T>);
    for (Index i = 0; i < c.rows; ++i) {
      T* const row = c.row(i);
      for (Index at = j; at < end; at += lanes<T>) {
        store(row + at, end - at, load(row + at, end - at) + load(bias + at, end - at));
      }
    }
  }
}

// The size of the parts when `total` is cut evenly into parts of at most `most`, as a multiple of
// `unit`.
Index part_size(Index total, Index most, Index unit) {
  if (total <= most) return total;
  const Index parts = (total + most - 1) / most;
  return ((total + parts - 1) / parts + unit - 1) / unit * unit;
}

}  // namespace

// For a large product, OpenBLAS copies both matrices into a layout of its own, under a lock that
// all threads share. With AVX-512 it has kernels that skip both for up to a million
// multiplications, if b is stored by rows, and they are the faster by a tenth or more. So we feed
// it tiles of that size.
template <class T>
void gemm_in_tiles(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c,
                   GemmOptions<T> options) {
  constexpr Index most_products = 1'000'000;
  constexpr Index tile_rows_unit = 6;             // those kernels take 6 rows at a time
  constexpr Index panel_width = 256 / sizeof(T);  // and 4 vectors of columns
  constexpr Index most_depth = 256;
  constexpr Index most_cached = (512 << 10) / sizeof(T);  // elements of a in use at once
  alignas(64) static thread_local T panel_memory[most_depth * panel_width];

  const Index depth = part_size(a.columns, most_depth, 16);
  const Index band = part_size(c.rows, most_cached / depth, 48);
  // Rows of b that lie far apart crowd into a few lines of the cache, so are worth copying
  // together, unless they are few and staggered.
  const bool staggered = depth <= 64 && b.row_stride % (2 * panel_width) != 0;
  const bool crowded = b.row_stride > 2 * panel_width && !staggered;
  const bool copy_panel = !b.by_rows() || (crowded && c.rows > 48);

  for (Index top = 0; top < c.rows; top += band) {
    const Index bottom = std::min(c.rows, top + band);
    for (Index k = 0; k < a.columns; k += depth) {
      const Index k_end = std::min(a.columns, k + depth);
      for (Index j = 0; j < c.columns; j += panel_width) {
        const Index j_end = std::min(c.columns, j + panel_width);
        Matrix<T> panel = b.some_rows(k, k_end).some_columns(j, j_end);
        if (copy_panel) {
          const Matrix<T> copy{panel_memory, panel.rows, panel.columns, panel_width, 1};
          copy_matrix(panel, copy);
          panel = copy;
        }
        const Index size = panel.rows * panel.columns;
        const Index height = (bottom - top) * size <= most_products
                                 ? bottom - top
                                 : most_products / size / tile_rows_unit * tile_rows_unit;
        for (Index i = top; i < bottom; i += height) {
          const Index i_end = std::min(bottom, i + height);
          const Matrix<T> tile = c.some_rows(i, i_end).some_columns(j, j_end);
          blas_gemm(a.some_rows(i, i_end).some_columns(k, k_end), panel, tile, options.add || k > 0,
                    options.scale);
          if (k_end == a.columns && options.bias != nullptr) add_bias(options.bias + j, tile);
        }
      }
    }
  }
}

template <class T>
void gemm(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c, GemmOptions<T> options) {
  if (c.rows == 0 || c.columns == 0) return;
  static const bool tiles_pay = lanes<T> > 1 && blas_has_small_kernels();
  if (tiles_pay && !options.add && has_few_rows(a, b)) {
    gemm_of_few_rows(a, b, c, options.scale);
    return add_bias(options.bias, c);
  }
  if (tiles_pay && c.rows > 1 && a.columns > 0) return gemm_in_tiles(a, b, c, options);
  blas_gemm(a, b, c, options.add, options.scale);
  add_bias(options.bias, c);
}

template void gemm(const Matrix<float>&, const Matrix<float>&, const Matrix<float>&,
                   GemmOptions<float>);
template void gemm(const Matrix<double>&, const Matrix<double>&, const Matrix<double>&,
                   GemmOptions<double>);
template void gemm_in_tiles(const Matrix<float>&, const Matrix<float>&, const Matrix<float>&,
                            GemmOptions<float>);
template void gemm_in_tiles(const Matrix<double>&, const Matrix<double>&, const Matrix<double>&,
                            GemmOptions<double>);

}  // namespace gradus::kernels
