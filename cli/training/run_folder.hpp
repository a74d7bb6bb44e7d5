// The folder that a training run writes to: choosing it, and making sure that the run destroys
// nothing in it unasked. checkpoint.hpp says what the run keeps there.
#pragma once

#include <string>

#include "cli/console/arguments.hpp"

namespace gradus {

// --out. Without it, the first of runs/TASK, runs/TASK-2, ... that is free; or, for --resume, the
// last that is not.
std::string chosen_folder(const std::string& task, const Arguments& arguments);

std::string checkpoint_path(const std::string& folder);
std::string log_path(const std::string& folder);

// Throws if a new run would replace files in the folder, unless the user said --overwrite.
void check_free(const std::string& folder, const Arguments& arguments);

// Makes the folder, and keeps other runs out of it for as long as this object lives.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  std::vector<std::string> made_;  // the folder, and then its parents, if they were missing
  int descriptor_ = -1;
};

}  // namespace gradus
