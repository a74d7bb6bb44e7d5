#include "cli/training/run.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "autograd/inspect/plot.hpp"
#include "cli/console/messages.hpp"
#include "cli/folder/config_json.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/tasks/training_options.hpp"
#include "cli/training/loop.hpp"
#include "cli/training/run_folder.hpp"

namespace gradus {
namespace {

// The arguments that a resumed run needs again, with paths that work from any directory.
Arguments worth_keeping(const TaskKind& kind, const Arguments& arguments) {
  Arguments kept;
  for (const Option& option : kind.train_options) {
    if (!arguments.has(option.name)) continue;
    const std::string value = arguments.text(option.name);
    const bool is_path = option.value == "FILE" && !value.empty();
    kept.given[option.name] = is_path ? std::filesystem::absolute(value).string() : value;
  }
  return kept;
}

std::string fingerprint_of(const Training& training) {
  const TrainingOptions& options = training.options;
  const std::string recipe = fmt::format(
      "{} {} {} {} {} {} {} {} {}", options.steps, options.learning_rate, options.warmup_steps,
      options.label_smoothing, options.weight_decay, options.max_grad_norm, options.seed,
      training.validate_every, training.batches(0).labels.shape());
  std::uint64_t hash = fingerprint(to_config_json(training.model) + recipe, training.data);
  if (training.model.tokenizer) hash = fingerprint(training.model.tokenizer->json(), hash);
  return fmt::format("{:016x}", hash);
}

[[noreturn]] void fail_to_resume(const std::string& folder, const Plan& plan,
                                 const Arguments& now) {
  std::string changed;
  for (const auto& [name, value] : now.given) {
    if (value != plan.arguments.text(name)) changed += (changed.empty() ? "" : ", ") + name;
  }
  fail(folder,
       changed.empty() ? "cannot resume: the data has changed since the run began"
                       : "cannot resume with another " + changed,
       "a run goes on only as it began; start a new one with another --out");
}

// A share with only a few dozen tokens would not be worth a thread.
Index suitable_shares(const Training& training) {
  constexpr Index sampled = 4;
  Index tokens = 0;
  for (Index step = 0; step < sampled; ++step) tokens += training.batches(step).target.numel();
  return std::clamp<Index>(tokens / sampled / 48, 1, get_num_threads());
}

// The weights, the best weights, Adam's two averages, and a gradient for each share.
void check_memory(const ModelDescription& description, Index shares) {
  check_description(description);
  const double needed = 4e-9 * rough_parameter_count(description) * (4 + shares);
  const double memory = 1e-9 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  if (needed <= memory) return;
  fail(
      "model",
      fmt::format("training it takes over {:.0f} GB, and this computer has {:.0f}", needed, memory),
      "lower --d-model, --d-ff or --layers");
}

void show_outcome(const Training& training, const Model& model, const Progress& progress,
                  const std::string& folder) {
  fmt::print("\n{}",
             plot({{"", progress.history.losses}},
                  {.title = "Training loss", .x_label = "step", .log_y = true, .height = 9}));
  if (training.show_result) training.show_result(model);
  const std::string earlier =
      model.steps_trained == training.options.steps
          ? ""
          : fmt::format(" as it was at step {}, when it validated best", model.steps_trained);
  fmt::print("\nSaved the model in {}{}. Try it:\n  {} predict {} {}{}\n", printable(folder),
             earlier, program, shell_quoted(folder),
             training.example_input.starts_with('-') ? "-- " : "",
             shell_quoted(training.example_input));
}

}  // namespace

Options run_options() {
  return {{"--out", "DIR", "Where to save (default: a new folder in runs/)"},
          {"--overwrite", "", "Replace the model that is there, once the new one is finished"},
          {"--resume", "", "Go on with the run that is there; it remembers its options"},
          {"--checkpoint-every", "SECONDS", "Default: often at first, then every two minutes"},
          threads_option()};
}

void train(const TaskKind& kind, const Arguments& typed) {
  const std::string folder = chosen_folder(kind.name, typed);
  const double checkpoint_every = typed.number("--checkpoint-every", adaptive, 0, 1e6);
  const FolderLock lock(folder);

  std::optional<Checkpoint> checkpoint;
  Plan plan{.task = kind.name, .replaces = holds_model(folder)};
  if (typed.has("--resume") && std::filesystem::exists(checkpoint_path(folder))) {
    plan = checkpoint.emplace(checkpoint_path(folder)).plan();
    if (plan.task != kind.name) fail(folder, "holds a run of another task, " + excerpt(plan.task));
    set_num_threads(static_cast<int>(plan.threads));
  } else {
    check_free(folder, typed);
    if (typed.has("--resume")) warn(folder + " has no checkpoint, so this run starts at step 0");
  }
  use_threads(typed);

  Arguments arguments = typed;
  arguments.given.insert(plan.arguments.given.begin(), plan.arguments.given.end());
  Training training = kind.prepare(arguments);
  const Arguments kept = worth_keeping(kind, arguments);
  if (!checkpoint) {
    plan.fingerprint = fingerprint_of(training);
    plan.threads = get_num_threads();
    plan.shares = suitable_shares(training);
  } else if (plan.fingerprint != fingerprint_of(training)) {
    fail_to_resume(folder, plan, kept);
  } else if (checkpoint->finished()) {
    return note("The run in " + printable(folder) + " has finished already.");
  }
  plan.arguments = kept;
  training.options.shares = plan.shares;

  check_memory(training.model, plan.shares);
  manual_seed(training.options.seed);
  Model model = make_model(training.model);
  note(fmt::format("{}; {} parameters\n{} steps at a learning rate of {:.3g}, on {} thread{}",
                   describe_sizes(model), with_commas(model.network->parameter_count()),
                   with_commas(training.options.steps), training.options.learning_rate,
                   get_num_threads(), get_num_threads() == 1 ? "" : "s"));

  TrainingLoop loop(training, model, plan, folder, checkpoint_every);
  if (checkpoint) loop.resume(*checkpoint);
  checkpoint.reset();  // while it is open, the disk cannot free it
  show_outcome(training, model, loop.run(), folder);
}

}  // namespace gradus
