// The table of commands. train, predict and evaluate hand over to a task in tasks/.
#include <cmath>

#include "cli/command.hpp"
#include "cli/console/messages.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/tasks/tasks.hpp"
#include "cli/tasks/training_options.hpp"
#include "cli/training/run.hpp"

namespace gradus {
namespace {

const Option model_option = {"MODEL", "", "A model's folder", true};

Command train_command() {
  Command command{.name = "train", .summary = "Train a new model"};
  for (const TaskKind& kind : task_kinds()) {
    if (!kind.prepare) continue;
    command.subcommands.push_back({kind.name, kind.summary, kind.train_options + run_options(),
                                   kind.examples,
                                   [kind](const Arguments& arguments) { train(kind, arguments); }});
  }
  return command;
}

// A command that takes a model. Its options are those of every task, but once the model is loaded,
// one that is not for its task is an error.
Command model_command(Command command, Options TaskKind::* options_of,
                      void (*use)(const TaskKind&, const Model&, const Arguments&)) {
  const Options common = command.options + Options{threads_option()};
  for (const TaskKind& kind : task_kinds()) command.options = command.options + kind.*options_of;
  command.options = command.options + common;
  command.run = [=](const Arguments& arguments) {
    use_threads(arguments);
    const Model model = load_model(arguments.text("MODEL"));
    const TaskKind& kind = task_kind(model.task);
    Arguments others = arguments;
    for (const Option& option : common + kind.*options_of) others.given.erase(option.name);
    for (const auto& [name, value] : others.given) {
      fail(name, fmt::format("does not apply to a {} model", model.task));
    }
    if (!model.finished) {
      warn(fmt::format("this model's training is unfinished: these are its weights at step {}",
                       model.steps_trained));
    }
    use(kind, model, arguments);
  };
  return command;
}

void predict(const TaskKind& kind, const Model& model, const Arguments& arguments) {
  kind.predict(model, arguments);
}

void evaluate(const TaskKind& kind, const Model& model, const Arguments& arguments) {
  if (!kind.evaluate) fail("evaluate", fmt::format("cannot measure a {} model", model.task));
  std::string json;
  for (const Score& score : kind.evaluate(model, arguments)) {
    if (!arguments.has("--json")) fmt::print("{:<12} {}\n", score.label(), score.text());
    json += fmt::format("{}\"{}\": {}", json.empty() ? "" : ", ", score.name,
                        std::isfinite(score.value) ? fmt::format("{}", score.value) : "null");
  }
  if (arguments.has("--json")) fmt::print("{{{}}}\n", json);
}

Command predict_command() {
  const Option text = {"TEXT", "", "The input; without it, each line of standard input"};
  return model_command({.name = "predict",
                        .summary = "Give a model an input, and print its answer",
                        .options = {model_option, text},
                        .examples = "  gradus predict runs/reverse \"3 7 4\"\n"
                                    "  gradus predict runs/translate --beam 5 < test.de > test.en"},
                       &TaskKind::predict_options, predict);
}

Command evaluate_command() {
  return model_command(
      {.name = "evaluate",
       .summary = "Measure a model on examples that it did not train on",
       .options = {model_option, {"--json", "", "Print one JSON object"}},
       .examples = "  gradus evaluate runs/reverse\n"
                   "  gradus evaluate runs/translate --source test.de --target test.en --json"},
      &TaskKind::evaluate_options, evaluate);
}

}  // namespace

std::vector<Command> commands() {
  return {
      train_command(), predict_command(), evaluate_command(), explain_command(), info_command(),
  };
}

}  // namespace gradus
