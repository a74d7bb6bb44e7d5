#include "transformer/cache.hpp"

#include "autograd/kernels/decoding.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {
namespace {

// For how many tokens there is memory behind keys or values that with_room() made.
Index room_in(const Tensor& x) {
  const bool by_heads = x.rank() == 4 && x.strides()[3] == 1 && x.strides()[2] == x.size(3) &&
                        x.strides()[0] == x.size(1) * x.strides()[1];
  if (!by_heads || x.numel() == 0 || x.array().layout.offset != 0) return 0;
  const Index room = x.strides()[1] / x.size(3);
  return room >= x.size(2) ? room : 0;
}

// An unwritten [batch, heads, length, d_k] that is the start of a longer one.
Array with_room(const Shape& shape, Index room, DType dtype) {
  const Array whole = Array::empty(shape.with(2, room), dtype);
  return whole.view(whole.layout.sliced(2, 0, shape[2]));
}

Array positions_of(const Array& x, Index begin, Index end) {
  return x.view(x.layout.sliced(2, begin, end));
}

Tensor kept_rows(const Tensor& x, const std::vector<int>& rows) {
  const Index count = std::ssize(rows);
  bool unchanged = count == x.size(0);
  for (Index i = 0; unchanged && i < count; ++i) unchanged = rows[i] == i;
  if (unchanged) return x;

  const Tensor ids = token_ids(rows, {count});
  if (room_in(x) == 0 || x.needs_grad()) return embedding(x, ids);
  check_ids("cache", ids, x.size(0));
  const Array kept = with_room(x.shape().with(0, count), room_in(x), x.dtype());
  kernels::copy_rows_of_heads(x.array(), rows, kept);
  return Tensor(kept);
}

}  // namespace

void Cache::keep(const std::vector<int>& rows, const std::vector<int>& sources) {
  for (auto& [layer, tensors] : saved) {
    for (Tensor& tensor : tensors) tensor = kept_rows(tensor, rows);
  }
  for (auto& [layer, tensors] : of_source) {
    for (Tensor& tensor : tensors) tensor = kept_rows(tensor, sources);
  }
}

Index advance(Cache* cache, Index count) {
  return cache != nullptr ? std::exchange(cache->length, cache->length + count) : 0;
}

Tensor extended(Tensor earlier, const Tensor& latest) {
  if (!earlier.defined()) earlier = slice(latest, 2, 0, 0);
  // The op records a graph, and reports shapes that do not match.
  const bool matching = earlier.shape().with(2, 0) == latest.shape().with(2, 0);
  if (context.grad_enabled || !matching) return concatenate({earlier, latest}, 2);

  const Index before = earlier.size(2);
  const Index length = before + latest.size(2);
  Array joined;
  if (length <= room_in(earlier) && earlier.is_sole_owner()) {
    joined = earlier.array();
    joined.layout.shape[2] = length;
  } else {
    joined = with_room(latest.shape().with(2, length), length + length / 4 + 16, latest.dtype());
    kernels::copy(earlier.array(), positions_of(joined, 0, before));
  }
  kernels::copy(latest.array(), positions_of(joined, before, length));
  return Tensor(joined);
}

}  // namespace gradus
