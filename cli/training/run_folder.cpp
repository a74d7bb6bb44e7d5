#include "cli/training/run_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "cli/folder/history.hpp"
#include "cli/folder/model_folder.hpp"

namespace gradus {
namespace {

namespace fs = std::filesystem;

// A run that was killed in the middle of a save leaves such as "model.safetensors.4711.partial".
void remove_partial_files(const std::string& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    for (const char* ours : {"config.json.", "tokenizer.json.", "log.csv.", "model.safetensors.",
                             "checkpoint.safetensors.", "history.safetensors."}) {
      if (name.starts_with(ours) && name.ends_with(".partial")) fs::remove(entry);
    }
  }
}

}  // namespace

std::string chosen_folder(const std::string& task, const Arguments& arguments) {
  if (arguments.has("--out")) {
    std::string folder = arguments.text("--out");
    if (folder.empty()) fail("--out", "must name a folder");
    while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
    return folder;
  }
  const auto numbered = [&](int n) {
    return "runs/" + task + (n == 1 ? "" : fmt::format("-{}", n));
  };
  int free = 1;
  while (fs::exists(numbered(free))) ++free;
  if (arguments.has("--resume")) return numbered(std::max(free - 1, 1));
  return numbered(arguments.has("--overwrite") ? 1 : free);
}

std::string checkpoint_path(const std::string& folder) {
  return folder + "/checkpoint.safetensors";
}
std::string log_path(const std::string& folder) { return folder + "/log.csv"; }

void check_free(const std::string& folder, const Arguments& arguments) {
  if (arguments.has("--overwrite")) return;
  if (fs::exists(checkpoint_path(folder))) {
    fail(folder, "holds a run already",
         "add --resume to go on with it or --overwrite to replace it, or choose another --out");
  }
  if (holds_model(folder) || fs::exists(log_path(folder)) || fs::exists(history_path(folder))) {
    fail(
        folder,
        arguments.has("--resume") ? "has no checkpoint to resume" : "holds a model's files already",
        "add --overwrite to replace them, or choose another --out");
  }
}

FolderLock::FolderLock(const std::string& folder) {
  for (fs::path path = folder; !path.empty() && !fs::exists(path); path = path.parent_path()) {
    made_.push_back(path);
  }
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) fail(folder, "cannot be made a folder: " + error.message());
  descriptor_ = open(folder.c_str(), O_RDONLY);
  // Where the file system has no locks, we go on without one.
  if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    fail(folder, "another run is training in this folder");
  }
  remove_partial_files(folder);
}

FolderLock::~FolderLock() {
  for (const std::string& folder : made_) rmdir(folder.c_str());  // if the run saved nothing
  close(descriptor_);
}

}  // namespace gradus
