// `gradus train generate`: a GPT learns to continue your text. A published GPT-2 is used through
// this task too. docs/family.md explains the defaults.
#include <algorithm>

#include "cli/console/messages.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/tasks/decoding.hpp"
#include "cli/tasks/inputs.hpp"
#include "cli/tasks/plain_text.hpp"
#include "cli/tasks/training_options.hpp"
#include "text/files.hpp"
#include "transformer/family/gpt.hpp"

namespace gradus {
namespace {

constexpr Index most_held_out_tokens = 200'000;

Tokens held_out_tokens(const Tokens& text) {
  return {text.end() - held_out_count(std::ssize(text), most_held_out_tokens), text.end()};
}

void continue_texts(const Model& model, const Arguments& arguments) {
  GenerationSettings settings = chosen_decoding(model, arguments);
  const auto shown = arguments.has("TEXT") ? printable_lines : printable;  // a line for a line
  answer_each(model, arguments, [&](const InputLine& input) {
    const Tokens& prompt = input.tokens;
    const Index room = model.context_length - std::ssize(prompt) + 1;
    if (model.published && settings.max_length == 0 && settings.max_new_tokens > room) {
      warn(
          fmt::format("after {} more tokens the context of {} is full: the model then forgets the "
                      "beginning, and is much slower",
                      room, model.context_length));
    }
    TextStream stream(*model.tokenizer, prompt);
    print_now(shown(input.text));
    generate(*model.network, prompt, settings,
             [&](int token) { print_now(shown(stream.push(token))); });
    print_now(shown(stream.finish()));
    settings.sampling.seed = Random(settings.sampling.seed).next();
  });
}

Scores evaluate_generator(const Model& model, const Arguments& arguments) {
  const std::string text = read_text(text_file_path(arguments), arguments.text("--encoding"));
  Tokens tokens = model.tokenizer->encode_literally(text);
  if (arguments.has("--held-out")) tokens = held_out_tokens(tokens);
  return measure_text(model, next_token_batches(tokens, model.context_length), "tokens");
}

std::string sample_text(const Model& model, const Tokens& prompt, Index length) {
  GenerationSettings settings = chosen_decoding(model, {});
  settings.max_new_tokens = length;
  Tokens tokens = generate(*model.network, prompt, settings);
  tokens.insert(tokens.begin(), prompt.begin(), prompt.end());
  return printable_lines(model.decode(tokens));
}

std::string first_line(const std::string& text) {
  const std::size_t begin = std::min(text.find_first_not_of('\n'), text.size());
  return text.substr(begin, text.find('\n', begin) - begin);
}

Training prepare_generation(const Arguments& arguments) {
  const std::string path = text_file_path(arguments);
  const std::string text = read_text(path, arguments.text("--encoding"));
  constexpr std::size_t least_bytes = 100;
  if (text.size() < least_bytes) {
    fail(path,
         fmt::format("has {} bytes of text, and training needs {}", text.size(), least_bytes));
  }

  Training training;
  ModelDescription& description = training.model;
  description.task = "generate";
  description.architecture = "gpt";
  description.tokenizer = chosen_tokenizer(arguments, {text}, {"characters", "bpe"},
                                           {.vocabulary_size = 1000, .special_tokens = false});
  description.config =
      chosen_sizes(arguments, gpt_config(description.tokenizer->size(), 128, 4, 4));
  description.context_length = arguments.integer("--context", 64, 1, max_context_length);
  training.data = fingerprint(text);

  Tokens tokens = description.tokenizer->encode_literally(text);
  const Tokens held_out = held_out_tokens(tokens);
  tokens.resize(tokens.size() - held_out.size());
  note(fmt::format("Read {}: {} tokens to train on, and the last {} to validate on; {} kinds",
                   printable(path), with_commas(std::ssize(tokens)),
                   with_commas(std::ssize(held_out)), with_commas(description.config.vocabulary)));

  const Index context_length = description.context_length;
  const Index batch_size = chosen_batch_size(arguments, 12);
  const Index steps_per_pass = std::ssize(tokens) / (batch_size * context_length);
  const Tokens opening(tokens.begin(),
                       tokens.begin() + std::min({std::ssize(tokens), context_length, Index{14}}));
  training.options = chosen_recipe(
      arguments, {.steps = 2000, .learning_rate = 4e-3, .warmup_steps = 200, .weight_decay = 0.1});
  training.batches =
      next_token_task(std::move(tokens), context_length, batch_size, arguments.seed());

  // A short text is soon learned by heart, so look often enough to keep the model from before that.
  training.validate_every = std::clamp<Index>(steps_per_pass / 2, 50, 500);
  training.validate = [batches = next_token_batches(held_out, context_length)](const Model& model) {
    return measure_text(model, batches);
  };
  training.show_result = [=](const Model& model) {
    fmt::print("\n{}\n", sample_text(model, opening, 300));
  };
  training.example_input = first_line(description.decode(opening));
  return training;
}

}  // namespace

TaskKind generate_task() {
  const Options own = {{"--tokenizer", "NAME", "characters (the default) or bpe (pieces of words)"},
                       {"--vocabulary", "N", "The most tokens for bpe (default 1,000)"},
                       {"--context", "N", "How many tokens the model reads at once (default 64)"}};
  return {.name = "generate",
          .summary = "Train a GPT to continue your text",
          .examples =
              "  gradus train generate --text shakespeare.txt --out runs/shakespeare\n"
              "  gradus predict runs/shakespeare \"ROMEO:\" --max-tokens 500 --seed 1",
          .train_options = text_file_options() + own + size_options() + recipe_options(),
          .prepare = prepare_generation,
          .predict_options = running_text_options(),
          .predict = continue_texts,
          .evaluate_options = measured_text_options(),
          .evaluate = evaluate_generator};
}

}  // namespace gradus
