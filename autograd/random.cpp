#include "autograd/random.hpp"

#include <cmath>
#include <numbers>

#include "autograd/context.hpp"
#include "autograd/error.hpp"

namespace gradus {

std::uint64_t Random::next() {
  state_ += 0x9e3779b97f4a7c15;
  std::uint64_t bits = state_;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

double Random::uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

// The Box-Muller transform: one coordinate of a point with a random radius and angle.
double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

Index Random::integer(Index limit) {
  if (limit < 1) fail("random", fmt::format("there is no integer from 0 up to {}", limit));
  return static_cast<Index>(next() % static_cast<std::uint64_t>(limit));
}

Random Random::fork(std::uint64_t key) const {
  return Random(Random(Random(state_).next() + key).next());
}

void manual_seed(std::uint64_t seed) {
  context.random = Random(seed);
  context.dropout_keys = Random(~seed);
}

}  // namespace gradus
