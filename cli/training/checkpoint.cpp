#include "cli/training/checkpoint.hpp"

#include "cli/folder/config_json.hpp"

namespace gradus {
namespace {

Metadata notes_of(const Plan& plan) {
  Metadata notes = plan.arguments.given;  // their names start with "--"
  notes["format_version"] = std::to_string(format_version);
  notes["task"] = plan.task;
  notes["fingerprint"] = plan.fingerprint;
  notes["threads"] = std::to_string(plan.threads);
  notes["shares"] = std::to_string(plan.shares);
  if (plan.replaces) notes["replaces"] = "true";
  return notes;
}

}  // namespace

void save_plan(const std::string& path, const Plan& plan, bool finished) {
  Metadata notes = notes_of(plan);
  if (finished) notes["finished"] = "true";
  save_tensors({}, path, notes);
}

void save_checkpoint(const std::string& path, const Plan& plan, const Progress& progress,
                     const Trainer& trainer) {
  NamedTensors tensors = progress.history.tensors();
  append(tensors, "weights.", trainer.model.named_parameters());
  append(tensors, "optimizer.", trainer.optimizer->state());
  append(tensors, "best.", progress.best.weights);
  tensors.emplace_back("best_loss", tensor(progress.best_loss, float64));
  Metadata notes = notes_of(plan);
  notes["best_step"] = std::to_string(progress.best.step);
  notes["log"] = progress.log;
  save_tensors(tensors, path, notes);
}

Checkpoint::Checkpoint(const std::string& path)
    : path_(path), file_(path), notes_{file_.metadata()} {
  count("format_version", format_version, format_version);
}

Plan Checkpoint::plan() const {
  Plan plan{.task = notes_.text("task"),
            .fingerprint = notes_.text("fingerprint"),
            .threads = count("threads", 1, 4096),
            .shares = count("shares", 1, 4096),
            .replaces = notes_.has("replaces")};
  for (const auto& [name, value] : notes_.given) {
    if (name.starts_with("--")) plan.arguments.given[name] = value;
  }
  return plan;
}

void Checkpoint::restore(Progress& progress, Trainer& trainer) const {
  if (file_.entries().empty()) return;
  progress.history = History::read(file_, trainer.model);
  trainer.steps_done = std::ssize(progress.history.losses);
  if (trainer.steps_done > trainer.options.steps) fail(path_, "has more steps than its run");
  file_.read_into(trainer.model.named_parameters(), "weights.");
  file_.read_into(trainer.optimizer->state(), "optimizer.");
  if (const Index step = count("best_step", 0, trainer.steps_done); step > 0) {
    progress.best = Snapshot::of(trainer.model, step);
    file_.read_into(progress.best.weights, "best.");
  }
  progress.best_loss = file_.read("best_loss").item();
  progress.log = notes_.text("log");
}

Index Checkpoint::count(const std::string& name, Index least, Index most) const {
  if (!notes_.has(name)) fail(path_, fmt::format("is not a checkpoint: it has no {}", name));
  try {
    return notes_.integer(name, least, least, most);
  } catch (const Error& error) {
    fail(path_, error.summary);
  }
}

}  // namespace gradus
