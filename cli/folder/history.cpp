#include "cli/folder/history.hpp"

#include <cstdlib>
#include <filesystem>
#include <set>

namespace gradus {
namespace {

std::string snapshot_prefix(Index step) { return fmt::format("step.{}.", step); }

}  // namespace

NamedTensors History::tensors() const {
  NamedTensors all = {{"losses", tensor(losses, {std::ssize(losses)}, float64)}};
  for (const Snapshot& snapshot : snapshots) {
    append(all, snapshot_prefix(snapshot.step), snapshot.weights);
  }
  return all;
}

History History::read(const TensorFile& file, const Module& network) {
  std::set<Index> steps;
  for (const auto& [name, entry] : file.entries()) {
    if (name.starts_with("step.")) steps.insert(std::strtoll(name.c_str() + 5, nullptr, 10));
  }
  History history{.losses = file.read("losses").values()};
  for (const Index step : steps) {
    history.snapshots.push_back(Snapshot::of(network, step));
    file.read_into(history.snapshots.back().weights, snapshot_prefix(step));
  }
  return history;
}

std::string history_path(const std::string& folder) { return folder + "/history.safetensors"; }

History load_history(const std::string& folder, const Module& network) {
  if (!std::filesystem::exists(history_path(folder))) return {};
  return History::read(TensorFile(history_path(folder)), network);
}

void append(NamedTensors& all, const std::string& prefix, const NamedTensors& tensors) {
  for (const auto& [name, tensor] : tensors) all.emplace_back(prefix + name, tensor);
}

}  // namespace gradus
