// Timing, done as peers.py does it.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

// The median over at least five calls and `seconds`, after three calls to warm up.
inline double median_milliseconds(const std::function<void()>& work, double seconds = 2) {
  using Clock = std::chrono::steady_clock;
  for (int i = 0; i < 3; ++i) work();
  std::vector<double> times;
  double total = 0;
  while (total < 1000 * seconds || times.size() < 5) {
    const Clock::time_point start = Clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    total += times.back();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}
