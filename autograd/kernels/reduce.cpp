// Sums and maxima. Long axes are reduced in blocks, and then the blocks' results are: that keeps
// rounding errors small, and since the blocks are fixed, any number of threads gives the same bits.
#include <algorithm>
#include <utility>

#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/simd.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {
namespace {

struct Sum {
  static constexpr double start = 0;
  auto operator()(auto a, auto b) const { return a + b; }
};

// NaN is the one value that does not equal itself. It wins, so that it is not hidden.
auto unless_nan(auto a, auto result) {
  return choose(a == a, result, a);  // NOLINT(misc-redundant-expression)
}

struct Max {
  static constexpr double start = -infinity<double>;
  auto operator()(auto a, auto b) const { return unless_nan(a, choose(a >= b, a, b)); }
};

struct Min {
  static constexpr double start = infinity<double>;
  auto operator()(auto a, auto b) const { return unless_nan(a, choose(a <= b, a, b)); }
};

// Combines `count` packs, of which get(i) loads the ith. Four running totals
// let the CPU work on one while it waits for another.
template <class T, class Get, class Combine>
[[gnu::always_inline]] inline Pack<T> reduce_packs(Index count, Get get, Combine combine) {
  Pack<T> a(Combine::start), b = a, c = a, d = a;
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    a = combine(a, get(i));
    b = combine(b, get(i + 1));
    c = combine(c, get(i + 2));
    d = combine(d, get(i + 3));
  }
  for (; i < count; ++i) a = combine(a, get(i));
  return combine(combine(a, b), combine(c, d));
}

// Reduces `count` rows of `inner` elements to one row.
template <class T, class Combine>
void reduce_block(const T* x, Index count, Index inner, T* result, Combine combine) {
  if (inner == 1) {
    const Index whole = count / lanes<T>;
    const auto get = [=](Index i) { return load(x + i * lanes<T>, lanes<T>); };
    Pack<T> total = reduce_packs<T>(whole, get, combine);
    const Index done = whole * lanes<T>;
    if (done < count) total = combine(total, load(x + done, count - done, Combine::start));
    *result = combine_lanes<T>(total, combine);
    return;
  }
  for (Index column = 0; column < inner; column += lanes<T>) {
    const auto get = [=](Index i) { return load(x + i * inner + column, inner - column); };
    store(result + column, inner - column, reduce_packs<T>(count, get, combine));
  }
}

// Treats x as [outer, count, inner], and returns [outer, 1, inner].
template <class Combine>
Array reduce_middle(const Array& x, Index outer, Index count, Index inner, Combine combine) {
  const Index block = inner == 1 ? 64 * lanes<float> : 32;
  const Index blocks = std::max<Index>(1, (count + block - 1) / block);
  Array result = Array::empty({outer, blocks, inner}, x.dtype);
  with_float_type(x.dtype, [&]<class T>(T) {
    const T* const input = x.data<T>();
    T* const output = result.data<T>();
    parallel_for(outer * blocks, std::min(block, count) * inner, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const Index row = blocks == 1 ? i : i / blocks;
        const Index first = (i - row * blocks) * block;
        reduce_block(input + (row * count + first) * inner, std::min(block, count - first), inner,
                     output + i * inner, combine);
      }
    });
  });
  return blocks == 1 ? result : reduce_middle(result, outer, blocks, inner, combine);
}

template <class Combine>
Array reduce(const Array& x, const Shape& kept, Combine combine) {
  if (x.shape() == kept) return clone(x);
  // Put the axes in memory order, so that a transposed array is read where it lies.
  const Shape order = x.layout.memory_order();
  const Layout target = Layout::contiguous(Layout::contiguous(kept).permuted(order).shape);
  Array result = contiguous(borrowed(x).view(x.layout.permuted(order)));
  Shape shape = result.shape();

  // Neighbouring axes are reduced together.
  for (int first = 0; first < shape.rank(); ++first) {
    if (shape[first] == target.shape[first]) continue;
    const Index outer = shape.axes(0, first).count();
    Index count = 1;
    int last = first;
    for (; last < shape.rank() && target.shape[last] == 1; ++last) {
      count *= std::exchange(shape[last], 1);
    }
    result = reduce_middle(result, outer, count, shape.axes(last, shape.rank()).count(), combine);
  }
  return result.view(target.permuted(inverse(order)));
}

}  // namespace

Array sum(const Array& x, const Shape& kept) { return reduce(x, kept, Sum()); }

Array max(const Array& x, const Shape& kept) { return reduce(x, kept, Max()); }

Array min(const Array& x, const Shape& kept) { return reduce(x, kept, Min()); }

// The first position at which each row has its maximum.
Array argmax(const Array& x) {
  const int last = x.shape().rank() - 1;
  const Index length = x.shape()[last];
  const Array rows = packed(x);
  const Array maxima = contiguous(max(rows, x.shape().with(last, 1)));
  Array result = Array::empty(x.shape().axes(0, last), int32);
  with_float_type(x.dtype, [&]<class T>(T) {
    parallel_for(result.shape().count(), length, [&](Index begin, Index end) {
      for (Index r = begin; r < end; ++r) {
        const T* const row = rows.data<T>() + r * length;
        const T largest = maxima.data<T>()[r];
        const T* const found =
            std::isnan(largest) ? std::find_if(row, row + length, [](T v) { return std::isnan(v); })
                                : std::find(row, row + length, largest);
        result.data<std::int32_t>()[r] = static_cast<std::int32_t>(found - row);
      }
    });
  });
  return result;
}

}  // namespace gradus::kernels
