// `gradus train copy` and `gradus train reverse`. The tasks themselves are in
// transformer/training/toy_tasks.hpp.
#include <algorithm>

#include "autograd/inspect/heat_map.hpp"
#include "autograd/inspect/recorder.hpp"
#include "cli/console/messages.hpp"
#include "cli/tasks/decoding.hpp"
#include "cli/tasks/inputs.hpp"
#include "cli/tasks/tasks.hpp"
#include "cli/tasks/training_options.hpp"
#include "transformer/training/metrics.hpp"
#include "transformer/training/toy_tasks.hpp"

namespace gradus {
namespace {

constexpr Index test_sequences = 1000;
constexpr Index validation_sequences = 200;

ToyTask toy_task_of(const ModelDescription& model) {
  ToyTask task{.kind = model.task == "copy" ? Toy::copy : Toy::reverse};
  if (model.longest_source > 0) {
    task.max_length = std::min(model.longest_source, max_sentence_tokens);
  }
  return task;
}

Scores evaluate_toy(const Model& model, const Arguments& arguments) {
  const std::vector<Example> examples = toy_task_of(model).held_out(test_sequences);
  std::vector<Tokens> sources;
  for (const Example& example : examples) sources.push_back(example.source);
  const std::vector<Tokens> answers = Answerer(model, arguments)(sources);
  Index right = 0;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    right += answers[i] == examples[i].target ? 1 : 0;
  }
  const double count = std::ssize(examples);
  return {{"examples", count},
          {"loss", mean_loss(*model.network, examples)},
          {"exact_match", right / count}};
}

// The last decoder layer's attention over the source, averaged over its heads.
void show_attention(const Model& model, const Tokens& source, const Tokens& answer) {
  const Evaluating evaluating(*model.network);
  const Recorder recorder({"*cross_attention.weights"});
  Tokens target = {start_token};
  target.insert(target.end(), answer.begin(), answer.end());
  (*model.network)(pad({source}), pad({target}));
  if (recorder.names().empty() || answer.empty()) return;

  const Index rows = std::ssize(answer);
  const Index columns = std::ssize(source);
  const Tensor heads = reshape(recorder[recorder.names().back()], {-1, rows + 1, columns});
  const Tensor weights = slice(mean(heads, 0), 0, 0, rows);  // without the row that wrote <end>
  fmt::print("\n{}", heat_map(weights.values(), rows, columns,
                              {.title = "Encoder-decoder attention: the input (across) that it "
                                        "looked at to write each digit (down)",
                               .rows = model.labels(answer),
                               .columns = model.labels(source),
                               .low = 0,
                               .high = 1}));
}

void show_toy_result(const Model& model) {
  const Scores scores = evaluate_toy(model, {});
  fmt::print("\nExact match: {} of {} held-out sequences, decoded free-running\n\n",
             scores.back().text(), with_commas(static_cast<Index>(scores.front().value)));

  // Four examples, from the shortest to the longest.
  std::vector<Example> examples = toy_task_of(model).held_out(100);
  std::sort(examples.begin(), examples.end(), [](const Example& a, const Example& b) {
    return std::pair(a.source.size(), a.source) < std::pair(b.source.size(), b.source);
  });
  Answerer answerer(model, {});
  const std::size_t width = model.decode(examples.back().source).size();
  Tokens answer;
  for (const std::size_t third : {0, 1, 2, 3}) {
    const Example& example = examples[(examples.size() - 1) * third / 3];
    answer = answerer({example.source})[0];
    fmt::print("  {:>{}}  ->  {}{}\n", model.decode(example.source), width, model.decode(answer),
               answer == example.target ? "" : "  (wrong)");
  }
  show_attention(model, examples.back().source, answer);
}

// A wider or a deeper model needs smaller steps.
TrainingOptions toy_recipe(const ModelConfig& config) {
  TrainingOptions options = toy_training_options();
  const double growth = config.d_model * config.decoder_layers * 1.0 / toy_model_config().d_model;
  options.learning_rate /= std::max(growth, 1.0);
  return options;
}

Training prepare_toy(const std::string& name, const Arguments& arguments) {
  const Index longest = arguments.integer("--max-length", ToyTask().max_length, 5, 256);
  const ModelConfig config = chosen_sizes(arguments, toy_model_config());
  Training training{.model = {.task = name,
                              .architecture = chosen_architecture(arguments),
                              .config = config,
                              .longest_source = longest,
                              .longest_target = longest},
                    .options = chosen_recipe(arguments, toy_recipe(config)),
                    .show_validation = false,  // the run takes a moment
                    .show_result = show_toy_result,
                    .example_input = "3 7 4",
                    .keep_snapshots = true};
  const ToyTask task = toy_task_of(training.model);
  training.batches = task.training(chosen_batch_size(arguments, 32), arguments.seed());

  // These choose the best weights, so they are not among the sequences that test them.
  std::vector<Example> validation = task.held_out(test_sequences + validation_sequences);
  validation.erase(validation.begin(), validation.begin() + test_sequences);
  training.validate = [validation](const Model& model) {
    return Scores{{"loss", mean_loss(*model.network, validation)}};
  };
  training.validate_every = std::max<Index>(training.options.steps / 10, 1);
  return training;
}

TaskKind toy_kind(const std::string& name, const std::string& summary) {
  return {
      .name = name,
      .summary = summary,
      .examples =
          fmt::format("  gradus train {0} --out runs/{0}\n"
                      "  gradus train {0} --heads 4 --layers 2 --max-length 20 --steps 5000",
                      name),
      .train_options = Options{{"--max-length", "N", "The most digits in a sequence (default 12)"},
                               architecture_option()} +
                       size_options() + recipe_options(),
      .prepare = [name](const Arguments& arguments) { return prepare_toy(name, arguments); },
      .predict_options = decoding_options(),
      .predict = predict_lines,
      .evaluate_options = decoding_options(),
      .evaluate = evaluate_toy};
}

}  // namespace

TaskKind copy_task() { return toy_kind("copy", "Learn to copy a sequence of digits"); }
TaskKind reverse_task() { return toy_kind("reverse", "Learn to reverse a sequence of digits"); }

}  // namespace gradus
