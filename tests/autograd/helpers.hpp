// What the tests of autograd/, nn/ and transformer/ share.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "autograd/autograd.hpp"
#include "tests/test.hpp"

namespace gradus {

using Values = std::vector<double>;

// The largest difference: absolute for small numbers, relative for large ones. It is infinite if
// the shapes differ, or if only one side has a NaN.
inline double distance(const Tensor& actual, const Tensor& expected) {
  if (actual.shape() != expected.shape()) return INFINITY;
  const Values all_actual = actual.values();
  const Values all_expected = expected.values();
  const double* e = all_expected.data();
  double largest = 0;
  for (const double *a = all_actual.data(), *end = a + all_actual.size(); a < end; ++a, ++e) {
    if (*a == *e || (std::isnan(*a) && std::isnan(*e))) continue;
    const double difference = std::abs(*a - *e) / (1 + std::abs(*e));
    if (std::isnan(difference)) return INFINITY;
    if (difference > largest) largest = difference;
  }
  return largest;
}

inline double distance(const Tensor& actual, const Nested& expected) {
  return distance(actual, tensor(expected, float64));
}

inline double distance(const std::vector<Tensor>& actual, const std::vector<Tensor>& expected) {
  double largest = actual.size() == expected.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    largest = std::max(largest, distance(actual[i], expected[i]));
  }
  return largest;
}

// The call throws an error that opens with `start` and points at the line on which you wrote it.
inline void refuses(const std::function<void()>& call, const std::string& start,
                    int line = __builtin_LINE(), const char* file = __builtin_FILE()) {
  std::string message = "no error";
  try {
    call();
  } catch (const Error& error) {
    message = error.what();
  }
  const std::string place = fmt::format("\n  from {}\n", SourceLine{file, line});
  CHECK_THAT(message + "\n", StartsWith(start) && ContainsSubstring(place));
}

// Sets the number of threads until the end of the block.
class Threads {
 public:
  explicit Threads(int count) { set_num_threads(count); }
  ~Threads() { set_num_threads(before_); }
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

 private:
  int before_ = get_num_threads();
};

}  // namespace gradus
