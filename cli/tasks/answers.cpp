#include "cli/tasks/answers.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "text/files.hpp"
#include "text/terminal.hpp"

namespace gradus {
namespace {

// A blank line gets a blank answer, so that the output lines up with the input.
void print_answers(const Model& model, Answerer& answerer, const std::vector<InputLine>& lines) {
  std::vector<Tokens> sources;
  for (const InputLine& line : lines) {
    if (!line.tokens.empty()) sources.push_back(line.tokens);
  }
  const std::vector<Tokens> answers = answerer(sources);
  auto next = answers.begin();
  for (const InputLine& line : lines) {
    const Tokens answer = line.tokens.empty() ? Tokens() : *next++;
    fmt::print("{}\n", printable(model.decode(answer)));
    if (answerer.was_cut(line.tokens, answer)) {
      warn(fmt::format("the answer to {} was cut at {} tokens; see --max-tokens", line.where,
                       answer.size()));
    }
  }
  if (std::fflush(stdout) != 0) fail("standard output", "cannot be written");
}

bool more_input_is_waiting() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

}  // namespace

InputLine checked_input(const Model& model, const std::string& text, const std::string& where) {
  Tokens tokens;
  try {
    tokens = model.encode(text);
  } catch (const Error& error) {
    fail(where, error.summary.substr(error.summary.find(": ") + 2), error.hint);
  }
  const Index length = std::ssize(tokens);
  for (const int token : tokens) {  // BART's tokenizer has one token more than its model
    if (token < model.config.vocabulary) continue;
    fail(where,
         fmt::format("has the token {}, for which the model has no vector", model.label(token)));
  }
  if (model.context_length > 0 && length > model.context_length) {
    fail(where,
         fmt::format("has {} tokens, and the model's context is {}", length, model.context_length),
         "shorten it: the model has learned no vectors for later positions");
  }
  if (model.context_length == 0 && length > max_sentence_tokens) {
    fail(where, fmt::format("has {} tokens, and the limit is {}", length, max_sentence_tokens));
  }
  if (model.longest_source > 0 && length > model.longest_source) {
    warn(fmt::format("{} has {} tokens, longer than any input in training ({}), so expect mistakes",
                     where, length, model.longest_source));
  }
  if (model.tokenizer &&
      std::count(tokens.begin(), tokens.end(), model.tokenizer->special().unknown) > 0) {
    warn(where + " has words or characters that the model does not know; it reads them as <unk>");
  }
  return {where, tokens};
}

Options decoding_options() {
  return {{"--beam", "N", "Follow the N best beginnings (default: 5 to translate, else 1)"},
          {"--length-penalty", "X", "Higher makes beam search choose longer answers (default 1)"},
          {"--temperature", "T", "Draw tokens at random: below 1 is more careful, and 0 is greedy"},
          {"--seed", "N", "Decides what is drawn (default 0)"},
          {"--max-tokens", "N", "The most tokens in an answer"}};
}

Answerer::Answerer(const Model& model, const Arguments& arguments, Index default_beams)
    : model_(model) {
  sampling_.temperature = arguments.number("--temperature", 0, 0, 1000);
  sampling_.seed = arguments.seed();
  search_.beams =
      arguments.integer("--beam", arguments.has("--temperature") ? 1 : default_beams, 1, 100);
  search_.length_penalty = arguments.number("--length-penalty", 1, 0, 10);
  if (sampling_.temperature > 0 && search_.beams > 1) {
    fail("--temperature", "cannot be combined with --beam", "one draws at random, one searches");
  }
  limits_.max_tokens = arguments.integer(
      "--max-tokens", std::max<Index>(model.longest_target, 12) + 1, 1, 4 * max_sentence_tokens);
  limits_.extra_tokens_per_input_token = arguments.has("--max-tokens") ? 0 : 1;
}

std::vector<Tokens> Answerer::operator()(const std::vector<Tokens>& sources) {
  const SequenceModel& network = *model_.network;
  std::vector<Tokens> answers;
  if (sampling_.temperature > 0) {
    // One at a time, so that what is drawn does not depend on how the lines happened to arrive.
    for (const Tokens& source : sources) {
      answers.push_back(sample(network, {source}, sampling_, limits_)[0]);
      sampling_.seed = Random(sampling_.seed).next();
    }
    return answers;
  }
  if (search_.beams == 1) return greedy_decode(network, sources, limits_);
  for (const Hypothesis& best : beam_search(network, sources, search_, limits_)) {
    answers.push_back(best.tokens);
  }
  return answers;
}

bool Answerer::was_cut(const Tokens& source, const Tokens& answer) const {
  return std::ssize(answer) >=
         limits_.max_tokens + limits_.extra_tokens_per_input_token * std::ssize(source);
}

void predict_lines(const Model& model, const Arguments& arguments, Index default_beams) {
  Answerer answerer(model, arguments, default_beams);
  if (arguments.has("TEXT")) {
    const InputLine line = checked_input(model, arguments.text("TEXT"), "the input");
    if (line.tokens.empty()) fail("the input", "is empty");
    return print_answers(model, answerer, {line});
  }

  // Lines are answered in batches, which is faster, but nobody who is typing has to wait for one.
  constexpr std::size_t most_waiting = 2000;
  std::vector<InputLine> waiting;
  const auto answer_waiting = [&] { print_answers(model, answerer, std::exchange(waiting, {})); };
  try {
    for (std::size_t number = 1; const auto text = read_input_line(number); ++number) {
      waiting.push_back(checked_input(model, *text, fmt::format("line {}", number)));
      if (waiting.size() == most_waiting || !more_input_is_waiting()) answer_waiting();
    }
  } catch (const Error&) {
    answer_waiting();  // the lines before a bad one
    throw;
  }
  answer_waiting();
}

}  // namespace gradus
