#include "cli/tasks/inputs.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "cli/console/messages.hpp"
#include "text/files.hpp"

namespace gradus {
namespace {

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
  return {where, checked_text(text, where), tokens};
}

void for_each_input_batch(const Model& model, const Arguments& arguments,
                          const std::function<void(const std::vector<InputLine>&)>& answer) {
  if (arguments.has("TEXT")) {
    const InputLine input = checked_input(model, arguments.text("TEXT"), "the input");
    if (input.text.empty() || input.tokens.empty()) fail("the input", "is empty");
    return answer({input});
  }

  constexpr std::size_t most_waiting = 2000;
  std::vector<InputLine> waiting;
  const auto answer_waiting = [&] { answer(std::exchange(waiting, {})); };
  try {
    for (std::size_t number = 1; const auto text = read_input_line(number); ++number) {
      const std::string where = fmt::format("line {}", number);
      const bool is_blank = text->find_first_not_of(" \t") == std::string::npos;
      waiting.push_back(is_blank ? InputLine{where} : checked_input(model, *text, where));
      if (waiting.size() == most_waiting || !more_input_is_waiting()) answer_waiting();
    }
  } catch (const Error&) {
    answer_waiting();
    throw;
  }
  answer_waiting();
}

void answer_each(const Model& model, const Arguments& arguments,
                 const std::function<void(const InputLine&)>& answer) {
  for_each_input_batch(model, arguments, [&](const std::vector<InputLine>& inputs) {
    for (const InputLine& input : inputs) {
      if (!input.tokens.empty()) answer(input);
      print_now("\n");
    }
  });
}

}  // namespace gradus
