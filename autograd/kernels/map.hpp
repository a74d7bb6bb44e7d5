// map: applies a formula to each element of one, two or three arrays. Every elementwise kernel is
// this loop with a different formula. walk.hpp deals with the strides, simd.hpp with the packs.
#pragma once

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/simd.hpp"
#include "autograd/kernels/threads.hpp"
#include "autograd/kernels/walk.hpp"

namespace gradus::kernels {

// Array 0 is the output, and arrays 1 to N are the inputs. Along a run the output has no gaps, and
// an input either has none or repeats one number.
template <class T, int N, class Formula>
void map_loop(const Array (&arrays)[N + 1], Walk<N + 1> run, Formula formula) {
  // An input that the formula lacks stands in for the last one that it has, and is never read.
  constexpr int second = N < 2 ? N : 2;
  const bool repeats[] = {run.step[1] == 0, run.step[second] == 0, run.step[N] == 0};
  T* data[N + 1];
  for (int n = 0; n <= N; ++n) data[n] = arrays[n].template data<T>();

  for (; run.length > 0; run.next()) {
    T* const output = data[0] + run.start[0];
    const T* const first_input = data[1] + run.start[1];
    const T* const second_input = data[second] + run.start[second];
    const T* const third_input = data[N] + run.start[N];
    const Index length = run.length;

    for (Index i = 0; i < length; i += lanes<T>) {
      const Index left = length - i;
      const Pack<T> a = load_or_repeat(first_input, repeats[0], i, left);
      if constexpr (N == 1) {
        store(output + i, left, formula(a));
      } else {
        const Pack<T> b = load_or_repeat(second_input, repeats[1], i, left);
        if constexpr (N == 2) {
          store(output + i, left, formula(a, b));
        } else {
          const Pack<T> c = load_or_repeat(third_input, repeats[2], i, left);
          store(output + i, left, formula(a, b, c));
        }
      }
    }
  }
}

// Makes arrays[0] the output, unless it is given, and converts the inputs to its dtype.
template <int N>
Walk<N> prepare_map(Array (&arrays)[N]);

// `work` is what the formula costs, with 1 for an addition: dearer ones are split up sooner.
template <Index work = 1, class Formula, class... Inputs>
Array map(const Array& output, Formula formula, const Inputs&... inputs) {
  constexpr int N = sizeof...(inputs);
  Array arrays[N + 1] = {borrowed(output), borrowed(inputs)...};
  const Walk<N + 1> walk = prepare_map(arrays);
  const auto loop = arrays[0].dtype == float32 ? map_loop<float, N, Formula>  //
                                               : map_loop<double, N, Formula>;
  if (threads_for(walk.count * work) == 1) {
    loop(arrays, walk.over(0, walk.count), formula);
  } else {
    parallel_for(walk.count, work,
                 [&](Index begin, Index end) { loop(arrays, walk.over(begin, end), formula); });
  }
  return std::move(arrays[0]);
}

inline const Array new_array;  // as map's output: allocate one

}  // namespace gradus::kernels
