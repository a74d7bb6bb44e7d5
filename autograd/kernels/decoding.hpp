// Two loops that beam search runs at every step.
#pragma once

#include <span>

#include "autograd/array.hpp"

namespace gradus::kernels {

// For each row of x [rows, n], the positions of its k ≤ n largest numbers, the largest first:
// [rows, k]. NaN counts as the largest, and of equal numbers the earlier comes first.
Array top_k(const Array& x, Index k);

// into[i] = from[rows[i]], for arrays [batch, heads, length, d_k] with no gaps inside a head.
void copy_rows_of_heads(const Array& from, std::span<const int> rows, const Array& into);

}  // namespace gradus::kernels
