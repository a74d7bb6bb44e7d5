#include "autograd/kernels/matrix.hpp"

#include "autograd/kernels/simd.hpp"

namespace gradus::kernels {
namespace {

// Transposes a square of packs as a card player would: cut the deck in half and interleave the
// halves. After log₂(lanes) such shuffles, rows have become columns. Compilers vectorise this.
template <class T>
[[gnu::always_inline]] inline void transpose_square(const T* from, Index from_stride, Index rows,
                                                    Index columns, T* into, Index into_stride) {
  constexpr int side = lanes<T>;
  constexpr int half = side * side / 2;
  alignas(Pack<T>) T decks[2][side * side];
  for (int i = 0; i < side; ++i) {
    store(decks[0] + i * side, side, i < rows ? load(from + i * from_stride, columns) : Pack<T>(0));
  }
  int top = 0;
#pragma GCC unroll 4
  for (int done = 1; done < side; done *= 2, top = 1 - top) {
    for (int i = 0; i < half; ++i) {
      decks[1 - top][2 * i] = decks[top][i];
      decks[1 - top][2 * i + 1] = decks[top][half + i];
    }
  }
  for (int i = 0; i < side; ++i) {
    if (i < columns) store(into + i * into_stride, rows, load(decks[top] + i * side, side));
  }
}

}  // namespace

template <class T>
void copy_matrix(const Matrix<T>& from, const Matrix<T>& into) {
  const auto [output, rows, columns, stride, unused] = into;
  if (from.by_rows()) {
    for (Index i = 0; i < rows; ++i) {
      const T* const row = from.row(i);
      for (Index j = 0; j < columns; j += lanes<T>) {
        store(output + i * stride + j, columns - j, load(row + j, columns - j));
      }
    }
    return;
  }
  const Matrix<T> stored = from.transposed();
  for (Index j = 0; j < columns; j += lanes<T>) {
    for (Index i = 0; i < rows; i += lanes<T>) {
      const T* const square = stored.row(j) + i;
      T* const place = output + i * stride + j;
      if (columns - j >= lanes<T> && rows - i >= lanes<T>) {
        transpose_square(square, stored.row_stride, lanes<T>, lanes<T>, place, stride);
      } else {
        transpose_square(square, stored.row_stride, columns - j, rows - i, place, stride);
      }
    }
  }
}

template void copy_matrix(const Matrix<float>&, const Matrix<float>&);
template void copy_matrix(const Matrix<double>&, const Matrix<double>&);

}  // namespace gradus::kernels
