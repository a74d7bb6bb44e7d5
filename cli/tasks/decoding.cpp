#include "cli/tasks/decoding.hpp"

#include <algorithm>

#include "cli/console/messages.hpp"
#include "cli/tasks/inputs.hpp"
#include "transformer/decoding/beam_search.hpp"

namespace gradus {
namespace {

GenerationSettings usual_decoding(const Model& model) {
  if (model.published) return *model.published;
  if (model.task == "generate") {
    return {.max_new_tokens = 300, .do_sample = true, .sampling = {.temperature = 0.8}};
  }
  return {.num_beams = model.task == "translate" ? 5 : 1};
}

}  // namespace

Options decoding_options() {
  return {{"--beam", "N", "Follow the N best beginnings (default: 5 to translate, else 1)"},
          {"--length-penalty", "X", "Higher makes beam search choose longer answers (default 1)"},
          {"--temperature", "T", "Draw tokens at random: below 1 is more careful, and 0 is greedy"},
          {"--seed", "N", "Decides what is drawn (default 0)"},
          {"--max-tokens", "N", "The most tokens in an answer"}};
}

Options running_text_options() {
  return decoding_options() +
         Options{{"--top-k", "N", "Continuing or summarising: draw from the N likeliest tokens"},
                 {"--top-p", "P", "Likewise, from the fewest whose probabilities add up to P"}};
}

GenerationSettings chosen_decoding(const Model& model, const Arguments& arguments) {
  GenerationSettings settings = usual_decoding(model);
  SamplingOptions& sampling = settings.sampling;
  sampling.temperature = arguments.number("--temperature", sampling.temperature, 0, 1000);
  sampling.top_k = arguments.integer("--top-k", sampling.top_k, 0, 1'000'000);
  sampling.top_p = arguments.number("--top-p", sampling.top_p, 1e-9, 1);
  sampling.seed = arguments.seed();
  settings.num_beams = arguments.integer("--beam", settings.num_beams, 1, 100);
  settings.length_penalty = arguments.number("--length-penalty", settings.length_penalty, 0, 10);

  // What the user asks for wins over the model's habit.
  if (arguments.has("--beam")) settings.do_sample = false;
  for (const char* option : {"--temperature", "--top-k", "--top-p"}) {
    if (!arguments.has(option)) continue;
    if (!arguments.has("--beam")) settings.num_beams = 1;
    settings.do_sample = sampling.temperature > 0;
    if (settings.do_sample && settings.num_beams > 1) {
      fail(option, "cannot be combined with --beam", "one draws at random, one searches");
    }
  }
  if (arguments.has("--max-tokens")) {
    settings.max_length = 0;
    settings.max_new_tokens = arguments.integer("--max-tokens", 0, 1, 100'000);
  }
  return settings;
}

Answerer::Answerer(const Model& model, const Arguments& arguments)
    : network_(*model.network), settings_(chosen_decoding(model, arguments)) {
  limits_.max_tokens = arguments.integer(
      "--max-tokens", std::max<Index>(model.longest_target, 12) + 1, 1, 4 * max_sentence_tokens);
  limits_.extra_tokens_per_input_token = arguments.has("--max-tokens") ? 0 : 1;
}

std::vector<Tokens> Answerer::operator()(const std::vector<Tokens>& sources) {
  std::vector<Tokens> answers;
  if (settings_.do_sample) {
    // One at a time, so that what is drawn does not depend on how the lines happened to arrive.
    for (const Tokens& source : sources) {
      answers.push_back(sample(network_, {source}, settings_.sampling, limits_)[0]);
      settings_.sampling.seed = Random(settings_.sampling.seed).next();
    }
    return answers;
  }
  if (settings_.num_beams == 1) return greedy_decode(network_, sources, limits_);
  const BeamOptions search{settings_.num_beams, settings_.length_penalty};
  for (const Hypothesis& best : beam_search(network_, sources, search, limits_)) {
    answers.push_back(best.tokens);
  }
  return answers;
}

bool Answerer::was_cut(const Tokens& source, const Tokens& answer) const {
  return std::ssize(answer) >=
         limits_.max_tokens + limits_.extra_tokens_per_input_token * std::ssize(source);
}

// A blank line gets a blank answer, so that the output lines up with the input.
void predict_lines(const Model& model, const Arguments& arguments) {
  Answerer answerer(model, arguments);
  for_each_input_batch(model, arguments, [&](const std::vector<InputLine>& inputs) {
    std::vector<Tokens> sources;
    for (const InputLine& input : inputs) {
      if (!input.tokens.empty()) sources.push_back(input.tokens);
    }
    const std::vector<Tokens> answers = answerer(sources);
    auto next = answers.begin();
    for (const InputLine& input : inputs) {
      const Tokens answer = input.tokens.empty() ? Tokens() : *next++;
      print_now(printable(model.decode(answer)) + "\n");
      if (!answerer.was_cut(input.tokens, answer)) continue;
      warn(fmt::format("the answer to {} was cut at {} tokens; see --max-tokens", input.where,
                       answer.size()));
    }
  });
}

}  // namespace gradus
