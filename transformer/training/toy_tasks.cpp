#include "transformer/training/toy_tasks.hpp"

#include <set>

namespace gradus {
namespace {

Tokens random_digits(const ToyTask& task, Random& random) {
  if (task.min_length < 1 || task.max_length < task.min_length) {
    fail("toy task",
         fmt::format("there are no lengths from {} to {}", task.min_length, task.max_length));
  }
  Tokens digits(task.min_length + random.integer(task.max_length - task.min_length + 1));
  for (int& digit : digits) digit = first_symbol + static_cast<int>(random.integer(10));
  return digits;
}

}  // namespace

bool is_held_out(const Tokens& digits) {
  Random hash(digits.size());
  for (const int digit : digits) hash = hash.fork(digit);
  return digits.size() >= 3 && hash.integer(10) == 0;
}

Example ToyTask::example(const Tokens& digits) const {
  return {digits, kind == Toy::copy ? digits : Tokens(digits.rbegin(), digits.rend())};
}

Task ToyTask::training(Index batch_size, std::uint64_t seed) const {
  const auto generate = [task = *this](Random& random) {
    Tokens digits = random_digits(task, random);
    while (is_held_out(digits)) digits = random_digits(task, random);
    return task.example(digits);
  };
  return generated_task(generate, batch_size, seed);
}

std::vector<Example> ToyTask::held_out(Index count, std::uint64_t seed) const {
  Random random(seed);
  std::set<Tokens> seen;
  std::vector<Example> examples;
  for (Index tries = 0; std::ssize(examples) < count && tries < 200 * (count + 10); ++tries) {
    const Tokens digits = random_digits(*this, random);
    if (is_held_out(digits) && seen.insert(digits).second) examples.push_back(example(digits));
  }
  return examples;
}

// Pre-norm and lower rates learn the tasks too, but smear the anti-diagonal over its neighbours.
ModelConfig toy_model_config() {
  return {.vocabulary = toy_vocabulary, .d_model = 32, .heads = 1, .d_ff = 64};
}

TrainingOptions toy_training_options() { return {.steps = 2000, .learning_rate = 1.5e-2}; }

Tokens parse_digits(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  Tokens tokens;
  for (auto at = text.find_first_not_of(blanks); at != std::string_view::npos;) {
    const auto end = text.find_first_of(blanks, at);
    const std::string_view symbol = text.substr(at, end - at);
    if (symbol.size() != 1 || symbol[0] < '0' || symbol[0] > '9') {
      fail("digits", fmt::format("unknown symbol '{}'", symbol),
           "write the digits 0 to 9 with spaces between them, as in \"3 7 4\"");
    }
    tokens.push_back(first_symbol + (symbol[0] - '0'));
    at = text.find_first_not_of(blanks, end);
  }
  return tokens;
}

std::string digit_label(int token) {
  if (token == padding_token) return "<pad>";
  if (token == start_token) return "<start>";
  return token == end_token ? "<end>" : std::to_string(token - first_symbol);
}

std::vector<std::string> digit_labels(const Tokens& tokens) {
  std::vector<std::string> labels;
  for (const int token : tokens) labels.push_back(digit_label(token));
  return labels;
}

std::string format_digits(const Tokens& tokens) {
  std::string text;
  for (const int token : tokens) text += (text.empty() ? "" : " ") + digit_label(token);
  return text;
}

}  // namespace gradus
