// A checkpoint is all that it takes to go on with a run and get the same bits. It is one file, so
// that it is replaced as a whole or not at all. Read run.hpp next.
#pragma once

#include <string>

#include "cli/console/arguments.hpp"
#include "cli/folder/history.hpp"
#include "transformer/training/trainer.hpp"

namespace gradus {

// What is settled when a run starts.
struct Plan {
  std::string task;
  Arguments arguments;
  std::string fingerprint;  // of the data and of every setting that decides the result
  Index threads = 1;
  Index shares = 1;
  bool replaces = false;  // an older model is in the folder, and stays until this one is finished
};

// What changes as it goes, apart from the trainer.
struct Progress {
  History history;
  Snapshot best;  // its step is 0 until there has been a validation
  double best_loss = 0;
  std::string log;  // as CSV
};

// A run that has not begun, or has finished, needs no more than its plan.
void save_plan(const std::string& path, const Plan& plan, bool finished);
void save_checkpoint(const std::string& path, const Plan& plan, const Progress& progress,
                     const Trainer& trainer);

class Checkpoint {
 public:
  explicit Checkpoint(const std::string& path);
  Plan plan() const;
  bool finished() const { return notes_.has("finished"); }
  void restore(Progress& progress, Trainer& trainer) const;

 private:
  Index count(const std::string& name, Index least, Index most) const;

  std::string path_;
  TensorFile file_;
  Arguments notes_;
};

}  // namespace gradus
