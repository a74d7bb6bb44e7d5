// A progress bar for training, on standard error so that it never mixes with results.
// At a terminal it redraws one line; in a log it writes a plain line now and then.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace gradus {

//   ProgressBar progress("reverse", steps);
//   for (int step = 1; step <= steps; ++step) progress.update(step, train_one_step());
class ProgressBar {
 public:
  ProgressBar(std::string_view label, int64_t steps, std::FILE* stream = stderr);
  ~ProgressBar() { end_line(); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  // `step` steps are done. Cheap enough to call at every step. A resumed run may start anywhere.
  void update(int64_t step, double loss, std::string_view extra = "");

  // Moves to a fresh line, so that something else can be printed. The last step does this itself.
  void end_line();

 private:
  using Clock = std::chrono::steady_clock;

  std::string time_text(int64_t step, Clock::time_point now) const;

  std::string label_;
  int64_t steps_;
  std::FILE* stream_;
  bool interactive_;
  bool line_open_ = false;
  int64_t first_step_ = -1;
  int64_t previous_step_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_;
};

}  // namespace gradus
