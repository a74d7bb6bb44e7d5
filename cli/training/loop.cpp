#include "cli/training/loop.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <numeric>

#include "cli/console/messages.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/training/run_folder.hpp"
#include "nn/files/whole_file.hpp"

namespace gradus {
namespace {

std::atomic<int> stop_signal = 0;

// While one of these exists, Ctrl-C and `kill` ask the loop to stop after its step.
struct StopOnSignal {
  StopOnSignal() {
    for (const int number : {SIGINT, SIGTERM}) {
      std::signal(number, [](int got) { stop_signal = got; });
    }
  }
  ~StopOnSignal() {
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  }
};

double seconds_since(std::chrono::steady_clock::time_point then) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - then).count();
}

// One batch's loss jumps about, so we show the mean of the last few.
double recent_mean(const std::vector<double>& losses, Index count) {
  count = std::min(count, Index(losses.size()));
  return std::accumulate(losses.end() - count, losses.end(), 0.0) / count;
}

}  // namespace

TrainingLoop::TrainingLoop(const Training& training, Model& model, const Plan& plan,
                           std::string folder, double checkpoint_every)
    : training_(training),
      model_(model),
      plan_(plan),
      folder_(std::move(folder)),
      checkpoint_every_(checkpoint_every),
      trainer_(*model.network, training.options) {}

void TrainingLoop::resume(const Checkpoint& checkpoint) {
  checkpoint.restore(progress_, trainer_);
  saved_step_ = trainer_.steps_done;
  note(fmt::format("Resuming after step {}", with_commas(saved_step_)));
}

const Progress& TrainingLoop::run() {
  const StopOnSignal stop_on_signal;
  if (saved_step_ == 0) save_plan(checkpoint_path(folder_), plan_, false);
  try {
    take_steps();
    if (trainer_.steps_done < training_.options.steps) {
      save();
      note(fmt::format("Stopped after step {} of {}, and saved. To go on:\n  {}",
                       with_commas(saved_step_), with_commas(training_.options.steps),
                       resume_command()));
      if (plan_.replaces) note("Until this run finishes, the folder's model is still the old one.");
      throw Exit{128 + stop_signal};
    }
    save();  // so that if one of the next three fails, the work is not lost
    save_best(true);
    save_tensors(progress_.history.tensors(), history_path(folder_));
    save_plan(checkpoint_path(folder_), plan_, true);
  } catch (const Error& error) {
    explain_failure(error);
    throw;
  }
  progress_.best.restore(*model_.network);
  model_.network->eval();
  return progress_;
}

// If anything has survived the error, throws it again with that news added.
void TrainingLoop::explain_failure(const Error& error) {
  const bool diverged = error.summary.starts_with("training: diverged");
  const bool resumable = saved_step_ > 0 && !diverged;  // it would only diverge again
  if (!resumable) std::remove(checkpoint_path(folder_).c_str());
  if (diverged && progress_.best.step > 0 && !plan_.replaces) {
    save_best(false);
    fail(error.summary,
         fmt::format("{} keeps the best weights, of step {}", folder_, progress_.best.step),
         error.hint);
  }
  if (!resumable) return;
  fail(error.summary, fmt::format("the checkpoint of step {} is intact", saved_step_),
       "to go on: " + resume_command());
}

void TrainingLoop::take_steps() {
  const Index steps = training_.options.steps;
  ProgressBar bar(model_.task, steps);
  double tokens = 0;
  double seconds = 0;
  if (trainer_.steps_done == 0) take_snapshot_if_due();
  while (trainer_.steps_done < steps && stop_signal == 0) {
    const Clock::time_point before = Clock::now();
    const Batch batch = training_.batches(trainer_.steps_done);
    progress_.history.losses.push_back(trainer_.step(batch));
    tokens += batch.counted_labels();
    seconds += seconds_since(before);

    const Index step = trainer_.steps_done;
    const double loss = recent_mean(progress_.history.losses, 20);
    check_loss("training", loss);
    if (stop_signal == 0) {
      bar.update(step, loss, with_commas(std::llround(tokens / seconds)) + " tokens/s");
    }
    take_snapshot_if_due();
    if (step % training_.validate_every == 0 || step == steps) validate(bar);
    if (step < steps && checkpoint_is_due()) save();
  }
}

// Ten times the loss of a model that knows nothing is no bad patch to recover from.
void TrainingLoop::check_loss(const char* which, double loss) const {
  if (loss <= 10 * std::max(progress_.history.losses.front(), 1.0)) return;
  fail("training",
       fmt::format("diverged at step {}: the {} loss is {:.3g}", trainer_.steps_done, which, loss),
       "try a lower learning rate");
}

// Snapshot i of 20 is at the fraction (i/20)² of the run, since most is learned early on.
void TrainingLoop::take_snapshot_if_due() {
  constexpr Index last = 20;
  constexpr Index most_parameters = 1'000'000;
  if (!training_.keep_snapshots) return;
  for (Index i = 0; i <= last; ++i) {
    if (training_.options.steps * i * i / (last * last) != trainer_.steps_done) continue;
    if (model_.network->parameter_count() > most_parameters) return;
    std::vector<Snapshot>& snapshots = progress_.history.snapshots;
    if (!snapshots.empty() && snapshots.back().step == trainer_.steps_done) return;
    snapshots.push_back(Snapshot::of(*model_.network, trainer_.steps_done));
  }
}

void TrainingLoop::validate(ProgressBar& bar) {
  const Index step = trainer_.steps_done;
  const Scores scores = training_.validate(model_);
  const double loss = scores.front().value;
  check_loss("validation", loss);
  const bool is_best = progress_.best.step == 0 || loss <= progress_.best_loss;
  if (is_best) {
    progress_.best = Snapshot::of(*model_.network, step);
    progress_.best_loss = loss;
  }

  const Index since_last = (step - 1) % training_.validate_every + 1;
  std::string header = "step,learning_rate,training_loss";
  std::string row = fmt::format("{},{:.6g},{:.6g}", step, trainer_.optimizer->learning_rate,
                                recent_mean(progress_.history.losses, since_last));
  std::string line = fmt::format("Validation at step {}:", with_commas(step));
  for (const Score& score : scores) {
    header += ",validation_" + score.name;
    row += fmt::format(",{:.6g}", score.value);
    line += fmt::format("  {} {}", score.label(), score.text());
  }
  progress_.log += (progress_.log.empty() ? header + "\n" : "") + row + "\n";

  if (!training_.show_validation || stop_signal != 0) return;
  bar.end_line();
  note(line + (is_best ? "  (the best so far)" : ""));
  if (training_.samples) note(training_.samples(model_));
}

// By default a crash costs at most a fifth of the time spent, and never more than two minutes.
bool TrainingLoop::checkpoint_is_due() const {
  const double usual = std::clamp(seconds_since(started_) / 5, 0.5, 120.0);
  return seconds_since(saved_) >= (checkpoint_every_ == adaptive ? usual : checkpoint_every_);
}

void TrainingLoop::save() {
  save_checkpoint(checkpoint_path(folder_), plan_, progress_, trainer_);
  saved_step_ = trainer_.steps_done;
  if (!plan_.replaces) save_best(false);
  saved_ = Clock::now();
}

// Before the first validation, the best weights are the latest.
void TrainingLoop::save_best(bool finished) {
  const bool validated = progress_.best.step > 0;
  model_.steps_trained = validated ? progress_.best.step : trainer_.steps_done;
  model_.finished = finished;
  save_model(validated ? progress_.best.weights : model_.network->named_parameters(), model_,
             folder_, {.overwrite = true});
  write_atomically(log_path(folder_), {progress_.log});
}

std::string TrainingLoop::resume_command() const {
  return fmt::format("{} train {} --out {} --resume", program, plan_.task, shell_quoted(folder_));
}

}  // namespace gradus
