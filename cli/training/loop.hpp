// The loop of `gradus train`: step, validate now and then, and save often enough that little is
// ever lost. Whatever stops it, the folder holds a whole checkpoint and the best model up to it.
#pragma once

#include <chrono>
#include <string>

#include "autograd/inspect/progress_bar.hpp"
#include "cli/tasks/tasks.hpp"
#include "cli/training/checkpoint.hpp"

namespace gradus {

constexpr double adaptive = -1;  // for `checkpoint_every`, instead of a number of seconds

class TrainingLoop {
 public:
  TrainingLoop(const Training& training, Model& model, const Plan& plan, std::string folder,
               double checkpoint_every);

  void resume(const Checkpoint& checkpoint);

  // Trains to the end, and leaves the best weights in the model and in the folder.
  const Progress& run();

 private:
  using Clock = std::chrono::steady_clock;

  void explain_failure(const Error& error);
  void check_loss(const char* which, double loss) const;
  void take_steps();
  void take_snapshot_if_due();
  void validate(ProgressBar& bar);
  bool checkpoint_is_due() const;
  void save();
  void save_best(bool finished);
  std::string resume_command() const;

  const Training& training_;
  Model& model_;
  const Plan& plan_;
  std::string folder_;
  double checkpoint_every_;
  Trainer trainer_;
  Progress progress_;
  Index saved_step_ = 0;
  Clock::time_point started_ = Clock::now();
  Clock::time_point saved_ = started_;
};

}  // namespace gradus
