// Printing tensors: fmt::print("{}", x), or "{:.2f}" to choose the decimals. A large tensor shows
// only the ends of each axis.
#pragma once

#include <optional>
#include <string>

#include "autograd/tensor.hpp"

namespace gradus {

std::string to_string(const Tensor& x, std::optional<int> decimals = std::nullopt);

}  // namespace gradus

template <>
struct fmt::formatter<gradus::Tensor> {
  constexpr auto parse(fmt::format_parse_context& spec) {
    const auto* at = spec.begin();
    const auto next_is = [&](char low, char high) {
      return at != spec.end() && *at >= low && *at <= high;
    };
    if (!next_is('.', '.')) return at;
    decimals = 0;
    for (++at; next_is('0', '9'); ++at) decimals = decimals * 10 + (*at - '0');
    return next_is('f', 'f') ? at + 1 : at;
  }

  auto format(const gradus::Tensor& x, fmt::format_context& output) const {
    return gradus::FormatWithToString::write(decimals < 0 ? to_string(x) : to_string(x, decimals),
                                             output);
  }

  int decimals = -1;
};
