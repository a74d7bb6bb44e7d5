// Pack<T>: as many floats or doubles as the CPU handles in one instruction. Kernels are written
// once, in packs. In a debug build a pack is one plain number, so every loop takes one element at a
// time and its locals print. The debugger kit steps over this file.
#pragma once

#include <cmath>
#include <concepts>
#include <limits>
#include <type_traits>

#include "autograd/shape.hpp"

#ifndef GRADUS_SCALAR_KERNELS
#include <xsimd/xsimd.hpp>
#endif

namespace gradus::kernels {

template <class T>
constexpr T infinity = std::numeric_limits<T>::infinity();

template <class T>
using Same = std::type_identity_t<T>;  // an argument that adapts to T instead of deciding it

auto choose(std::same_as<bool> auto condition, auto if_true, auto if_false) {
  return condition ? if_true : if_false;
}

// In load and store, `left` is how many elements remain in the row. If they do not fill a pack, the
// spare lanes are loaded with `filler` and are not stored.

#ifdef GRADUS_SCALAR_KERNELS

namespace math = std;
template <class T>
using Pack = T;
template <class T>
constexpr Index lanes = 1;

template <class T>
T load(const T* from, Index /*left*/, Same<T> /*filler*/ = 0) {
  return *from;
}
template <class T>
void store(T* into, Index /*left*/, Same<T> value) {
  *into = value;
}
template <class T, class Combine>
T combine_lanes(Same<T> value, Combine /*combine*/) {
  return value;
}

#else

namespace math = xsimd;
template <class T>
using Pack = xsimd::batch<T>;
template <class T>
constexpr Index lanes = Pack<T>::size;

// Compilers turn these loops over lanes into single masked instructions where the CPU has them.
template <class T>
[[gnu::always_inline]] inline Pack<T> load(const T* from, Index left, Same<T> filler = 0) {
  if (left >= lanes<T>) return Pack<T>::load_unaligned(from);
  alignas(Pack<T>) T values[lanes<T>];
  const int count = static_cast<int>(left);
#pragma omp simd
  for (int lane = 0; lane < int{lanes<T>}; ++lane)
    values[lane] = lane < count ? from[lane] : filler;
  return Pack<T>::load_aligned(values);
}

template <class T>
[[gnu::always_inline]] inline void store(T* into, Index left, Same<Pack<T> > pack) {
  if (left >= lanes<T>) return pack.store_unaligned(into);
  alignas(Pack<T>) T values[lanes<T>];
  pack.store_aligned(values);
  const int count = static_cast<int>(left);
#pragma omp simd
  for (int lane = 0; lane < int{lanes<T>}; ++lane) {
    if (lane < count) into[lane] = values[lane];
  }
}

// condition ? if_true : if_false, lane by lane.
template <class T, class Arch>
Pack<T> choose(xsimd::batch_bool<T, Arch> condition, Same<Pack<T> > if_true,
               Same<Pack<T> > if_false) {
  return xsimd::select(condition, if_true, if_false);
}

// Folds the upper half of the lanes onto the lower half until one is left.
template <class T, Index count, class Combine>
[[gnu::always_inline]] inline T fold(const T* values, Combine combine) {
  if constexpr (count == 1) {
    return values[0];
  } else {
    T half[count / 2];
#pragma omp simd
    for (int i = 0; i < int{count / 2}; ++i) half[i] = combine(values[i], values[i + count / 2]);
    return fold<T, count / 2>(half, combine);
  }
}

template <class T, class Combine>
[[gnu::always_inline]] inline T combine_lanes(Pack<T> pack, Combine combine) {
  alignas(Pack<T>) T values[lanes<T>];
  pack.store_aligned(values);
  return fold<T, lanes<T> >(values, combine);
}

#endif

// The elements of a row from the ith on, where a broadcast row `repeats` its first element.
template <class T>
[[gnu::always_inline]] inline Pack<T> load_or_repeat(const T* row, bool repeats, Index i,
                                                     Index left) {
  return repeats ? Pack<T>(*row) : load(row + i, left);
}

template <class T>
[[gnu::always_inline]] inline T sum_lanes(Pack<T> pack) {
  return combine_lanes<T>(pack, [](T a, T b) { return a + b; });
}

template <class T>
[[gnu::always_inline]] inline T max_lanes(Pack<T> pack) {
  return combine_lanes<T>(pack, [](T a, T b) { return a > b ? a : b; });
}

}  // namespace gradus::kernels
