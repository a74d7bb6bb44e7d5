// Dropout without a stored mask: whether an element is dropped is a hash of its position and a key,
// so the backward pass, or another thread, can work the same answer out again.
#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {
namespace {

// Two rounds of multiply and shift, each stirring in half of the key. 32-bit, so that it
// vectorises.
std::uint32_t hash(std::uint32_t position, std::uint64_t key) {
  std::uint32_t bits = position + static_cast<std::uint32_t>(key);
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  bits ^= static_cast<std::uint32_t>(key >> 32);
  bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
  return bits ^ (bits >> 16);
}

template <class T>
void dropout_loop(const T* x, T* y, Index count, double rate, std::uint64_t key, Index first) {
  const auto threshold = static_cast<std::uint32_t>(rate * 0x1p32);
  const auto boost = static_cast<T>(1 / (1 - rate));
  auto position = static_cast<std::uint32_t>(first);
  for (Index i = 0; i < count; ++i, ++position) {
    const bool kept = hash(position, key) >= threshold;
    y[i] = x[i] * (kept ? boost : 0);
  }
}

}  // namespace

Array dropout(const Array& x, double rate, std::uint64_t key, Index first) {
  const Array input = packed(x);
  Array y = Array::empty(x.shape(), x.dtype);
  with_float_type(x.dtype, [&]<class T>(T) {
    parallel_for(x.shape().count(), 2, [&](Index begin, Index end) {
      dropout_loop(input.data<T>() + begin, y.data<T>() + begin, end - begin, rate, key,
                   first + begin);
    });
  });
  return y;
}

}  // namespace gradus::kernels
