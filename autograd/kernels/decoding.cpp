#include "autograd/kernels/decoding.hpp"

#include <algorithm>
#include <cmath>

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {
namespace {

template <class T>
bool beats(T challenger, T holder) {
  return !(challenger <= holder) && !std::isnan(holder);
}

// Nearly every number loses to the last of the leaders, so a whole block is tested at once, by a
// loop that compilers vectorise.
template <class T>
void top_k_of_row(const T* row, int n, std::int32_t* leaders, int k) {
  const auto insert = [&](int position, int place) {
    for (; place > 0 && beats(row[position], row[leaders[place - 1]]); --place) {
      leaders[place] = leaders[place - 1];
    }
    leaders[place] = position;
  };
  for (int i = 0; i < k; ++i) insert(i, i);

  constexpr int block = 16;
  for (int begin = k; begin < n; begin += block) {
    if (begin + block <= n) {
      const T last = row[leaders[k - 1]];
      int losers = 0;
#pragma omp simd reduction(+ : losers)
      for (int i = 0; i < block; ++i) losers += row[begin + i] <= last ? 1 : 0;
      if (losers == block) continue;
    }
    for (int i = begin; i < std::min(begin + block, n); ++i) {
      if (beats(row[i], row[leaders[k - 1]])) insert(i, k - 1);
    }
  }
}

}  // namespace

Array top_k(const Array& x, Index k) {
  const Index n = x.shape()[1];
  const Array rows = packed(x);
  Array result = Array::empty({x.shape()[0], k}, int32);
  with_float_type(x.dtype, [&]<class T>(T) {
    parallel_for(x.shape()[0], n, [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) {
        top_k_of_row(rows.data<T>() + r * n, static_cast<int>(n),
                     result.data<std::int32_t>() + r * k, static_cast<int>(k));
      }
    });
  });
  return result;
}

void copy_rows_of_heads(const Array& from, std::span<const int> rows, const Array& into) {
  const Index heads = from.shape()[1];
  const Index each = from.shape()[2] * from.shape()[3];
  const Shape& source = from.layout.strides;
  const Shape& target = into.layout.strides;
  with_type(from.dtype, [&]<class T>(T) {
    parallel_for(std::ssize(rows), heads * each, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        for (Index head = 0; head < heads; ++head) {
          std::copy_n(from.data<T>() + rows[i] * source[0] + head * source[1], each,
                      into.data<T>() + i * target[0] + head * target[1]);
        }
      }
    });
  });
}

}  // namespace gradus::kernels
