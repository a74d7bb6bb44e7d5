// A task is one thing that the command can train, use and measure. To add one, write a file like
// toy.cpp, declare its function here, and list it in tasks.cpp. training/run.hpp does the rest.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/console/arguments.hpp"
#include "cli/folder/model.hpp"
#include "transformer/training/trainer.hpp"

namespace gradus {

struct Score {
  std::string name;  // for JSON and CSV, such as "exact_match"
  double value = 0;

  // For people: "exact match" and "99.5%".
  std::string label() const;
  std::string text() const;
};
using Scores = std::vector<Score>;

// A run that is ready to start. The same arguments must give the same one, or it could not resume.
struct Training {
  ModelDescription model;
  TrainingOptions options;
  Task batches;
  std::uint64_t data = 0;  // fingerprint() of the data, so that resuming can notice a change

  // The first score is the loss, by which the best weights are chosen. It also runs at the end.
  std::function<Scores(const Model&)> validate;
  Index validate_every = 0;  // steps
  bool show_validation = true;
  std::function<std::string(const Model&)> samples{};  // lines to show after each validation

  std::function<void(const Model&)> show_result{};  // of the best model, under the loss curve
  std::string example_input;                        // for the `gradus predict` that we suggest
  bool keep_snapshots = false;
};

struct TaskKind {
  std::string name;
  std::string summary;
  std::string examples;

  Options train_options;
  std::function<Training(const Arguments&)> prepare;  // unset if it cannot be trained here
  Options predict_options;
  std::function<void(const Model&, const Arguments&)> predict;
  Options evaluate_options;
  std::function<Scores(const Model&, const Arguments&)> evaluate;
};

TaskKind copy_task();
TaskKind reverse_task();
TaskKind translate_task();
TaskKind generate_task();
TaskKind fill_task();
TaskKind summarise_task();

const std::vector<TaskKind>& task_kinds();
const TaskKind& task_kind(const std::string& name);

}  // namespace gradus
