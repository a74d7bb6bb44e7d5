// The checks that ops make on their arguments before computing. They are always on, and ops of your
// own can use them too. `op` is the name that the error starts with.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "autograd/error.hpp"
#include "autograd/tensor.hpp"

namespace gradus {

std::string describe(const Tensor& x);             // "float32 [2, 3]", after its name if it has one
Shape position_of(Index nth, const Shape& shape);  // of the nth element, counting row after row

void check_defined(std::string_view op, const Tensor& x);
void check_numbers(std::string_view op, const Tensor& x);  // float32 or float64
void check_ids(std::string_view op, const Tensor& x);      // int32

// Every id is from 0 up to, but not, `limit`, or else is `ignored`.
void check_ids(std::string_view op, const Tensor& x, Index limit,
               std::optional<int> ignored = std::nullopt);

// Returns the axis counted from the front: for a matrix, -1 gives 1.
int check_axis(std::string_view op, const Tensor& x, int axis);

// Returns the shape that the two broadcast to.
Shape check_broadcast(std::string_view op, const Shape& a, const Shape& b);

// Both hold numbers, and their shapes broadcast.
void check_elementwise(std::string_view op, const Tensor& a, const Tensor& b);

}  // namespace gradus
