// Softmax's passes over one row of n numbers. Softmax, cross-entropy and blocked attention are all
// made of these. An output may be the same memory as an input.
#pragma once

#include <algorithm>

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/simd.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {

inline Index count_rows(const Array& x) { return x.shape().axes(0, x.shape().rank() - 1).count(); }

// Calls body(T(), row) for each row of x's last axis, on several threads if there are enough.
template <class Body>
void for_each_row(const Array& x, Body body) {
  constexpr Index work_per_element = 4;
  parallel_for(count_rows(x), work_per_element * (x.shape().back() + 16),
               [&](Index begin, Index end) {
                 if (x.dtype == float32) {
                   for (Index row = begin; row < end; ++row) body(float(), row);
                 } else {
                   for (Index row = begin; row < end; ++row) body(double(), row);
                 }
               });
}

// What to subtract from a row so that exp cannot overflow: its largest element. That changes no
// softmax, as it divides every term by the same number. A row of nothing but −∞ is left alone.
template <class T>
[[gnu::always_inline]] inline T shift_of(const T* x, Index n) {
  Pack<T> largest(-infinity<T>);
  for (Index i = 0; i < n; i += lanes<T>) {
    largest = math::max(largest, load(x + i, n - i, -infinity<T>));
  }
  const T shift = max_lanes<T>(largest);
  return shift == -infinity<T> ? 0 : shift;
}

// Returns Σ exp(x − shift), and writes the terms unless `terms` is null.
template <class T>
[[gnu::always_inline]] inline T sum_of_exps(const T* x, Index n, T shift,
                                            Same<T>* terms = nullptr) {
  Pack<T> total(0);
  for (Index i = 0; i < n; i += lanes<T>) {
    const Pack<T> term = math::exp(load(x + i, n - i, -infinity<T>) - shift);
    if (terms != nullptr) store(terms + i, n - i, term);
    total += term;
  }
  return sum_lanes<T>(total);
}

// A total of 0 comes from a row of nothing but −∞, whose zeros stay zeros.
template <class T>
[[gnu::always_inline]] inline void divide_row(const T* terms, Index n, T total, T* y) {
  const T scale = total == 0 ? 0 : 1 / total;
  for (Index i = 0; i < n; i += lanes<T>) store(y + i, n - i, load(terms + i, n - i) * scale);
}

template <class T>
[[gnu::always_inline]] inline T dot(const T* a, const T* b, Index n) {
  Pack<T> products(0);
  for (Index i = 0; i < n; i += lanes<T>) products += load(a + i, n - i) * load(b + i, n - i);
  return sum_lanes<T>(products);
}

// dx = y·(dy − average), where average = Σ dy·y.
template <class T>
void softmax_backward_row(const T* dy, const T* y, Index n, T average, T* dx) {
  for (Index i = 0; i < n; i += lanes<T>) {
    store(dx + i, n - i, load(y + i, n - i) * (load(dy + i, n - i) - average));
  }
}

}  // namespace gradus::kernels
