// Ways to make a tensor: from numbers that you write out, from a constant, or at random.
#pragma once

#include <initializer_list>
#include <type_traits>
#include <vector>

#include "autograd/tensor.hpp"

namespace gradus {

// A number, or a list of these in braces: what lets you write tensor({{1, 2}, {3, 4}}).
struct Nested {
  template <class Number>
    requires std::is_arithmetic_v<Number> || std::is_enum_v<Number>
  Nested(Number value) : values(1, static_cast<double>(value)) {}
  Nested(std::initializer_list<Nested> items);

  Shape shape;
  std::vector<double> values;
  std::string problem;  // set if the lists are of unequal lengths
};

Tensor tensor(const Nested& numbers, DType dtype = float32, Caller = {});
Tensor tensor(const std::vector<double>& values, const Shape& shape, DType dtype = float32,
              Caller = {});

Tensor token_ids(const Nested& ids, Caller = {});
Tensor token_ids(const std::vector<int>& ids, const Shape& shape, Caller = {});

Tensor full(const Shape& shape, double value, DType dtype = float32, Caller = {});
Tensor zeros(const Shape& shape, DType dtype = float32, Caller = {});
Tensor ones(const Shape& shape, DType dtype = float32, Caller = {});
Tensor arange(Index count, DType dtype = float32, Caller = {});  // 0, 1, ..., count - 1
Tensor eye(Index size, DType dtype = float32, Caller = {});      // the identity matrix

// manual_seed() in random.hpp seeds these.
Tensor rand(const Shape& shape, DType dtype = float32, Caller = {});   // uniform from 0 to 1
Tensor randn(const Shape& shape, DType dtype = float32, Caller = {});  // standard normal
Tensor randint(Index limit, const Shape& shape, Caller = {});          // ids below `limit`

}  // namespace gradus
