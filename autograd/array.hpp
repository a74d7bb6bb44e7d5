// Array: numbers in memory and their layout, with no gradient and no graph. Kernels compute on
// arrays; a Tensor is an array that also remembers where it came from. Read tensor.hpp next.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "autograd/kernels/storage.hpp"
#include "autograd/layout.hpp"

namespace gradus {

enum class DType : std::uint8_t { float32, float64, int32 };
constexpr DType float32 = DType::float32;  // for training
constexpr DType float64 = DType::float64;  // for checking gradients
constexpr DType int32 = DType::int32;      // for token ids, class labels and positions

std::string to_string(DType dtype);
constexpr Index bytes_of(DType dtype) { return dtype == float64 ? 8 : 4; }

struct Array {
  std::shared_ptr<Storage> storage;  // shared with every view of the same numbers
  Layout layout;
  DType dtype = float32;

  // New arrays. Their elements hold whatever the memory held before.
  static Array empty(const Shape& shape, DType dtype);
  static Array empty_like(const Shape& shape, DType dtype, const Layout& pattern);

  const Shape& shape() const { return layout.shape; }
  Array view(const Layout& other) const { return {storage, other, dtype}; }

  // The first element. T is float, double or std::int32_t, to match `dtype`.
  template <class T>
  T* data() const {
    return static_cast<T*>(storage->bytes) + layout.offset;
  }
};

}  // namespace gradus

template <>
struct fmt::formatter<gradus::DType> : gradus::FormatWithToString {};
