// Seeded random numbers that are the same with every compiler, which those of <random> are not.
// create.hpp fills tensors with them.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "autograd/shape.hpp"

namespace gradus {

// The SplitMix64 generator: a counter, scrambled.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  std::uint64_t next();
  double uniform();            // from 0 up to, but not, 1
  double normal();             // mean 0, standard deviation 1
  Index integer(Index limit);  // from 0 up to, but not, `limit`

  // A separate stream for each key: Random(seed).fork(step) depends on nothing but those two.
  Random fork(std::uint64_t key) const;

  bool operator==(const Random&) const = default;

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (auto left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[integer(static_cast<Index>(left))]);
    }
  }

 private:
  std::uint64_t state_;
};

// Seeds this thread's random tensors, initial weights and dropout. Until then the seed is 0.
void manual_seed(std::uint64_t seed);

}  // namespace gradus
