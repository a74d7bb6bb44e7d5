#include "tutorials/exercises/kit/exercise.hpp"

#include <cstdlib>
#include <exception>

namespace exercise {

using namespace gradus;

namespace {

void print_cross(std::string_view text) { lesson::say("{} {}", terminal::styled("✗", "31"), text); }

// Nothing catches an error, so that a debugger can stop where it was raised.
[[noreturn]] void report_error() {
  try {
    if (std::current_exception()) throw;
  } catch (const std::exception& error) {
    print_cross("The program stopped with an error:");
    lesson::draw(error.what());
#ifdef NDEBUG  // a debug build goes on to abort(), which is what stops the debugger
    std::_Exit(1);
#endif
  }
  std::abort();
}

// This runs before main(), so that no check can forget it.
[[maybe_unused]] const bool prepared = [] {
  std::set_terminate(report_error);
  manual_seed(lesson::seed());
  return true;
}();

// Here NaN matches NaN, so that a Mistake can describe one.
bool matches(const Tensor& a, const Tensor& b) {
  const auto close = [](double x, double y) {
    if (!std::isfinite(x) || !std::isfinite(y)) return !std::isfinite(x) && !std::isfinite(y);
    return std::abs(x - y) <= 1e-4 * (1 + std::abs(y));
  };
  return a.shape() == b.shape() && std::ranges::equal(a.values(), b.values(), close);
}

}  // namespace

Missing todo(const char* file, int line) {
  const std::string_view path = file;
  print_cross(fmt::format("There is a todo() to replace on line {} of {}.", line,
                          path.substr(path.rfind('/') + 1)));
  std::exit(1);
}

Tensor one_hot(const Tensor& ids, Index classes) { return embedding(eye(classes), ids); }

void reject(std::string_view claim, std::string_view advice) {
  print_cross(fmt::format("Not yet true: {}", claim));
  if (!advice.empty()) lesson::print_prose(advice);
  std::exit(1);
}

void expect(bool holds, std::string_view claim, std::string_view advice) {
  if (!holds) reject(claim, advice);
  lesson::print_claim(true, claim);
}

void expect_equal(const Tensor& yours, const Tensor& expected, std::string_view claim,
                  const std::vector<Mistake>& mistakes) {
  if (matches(yours, expected)) return expect(true, claim);
  lesson::show({{"yours", yours}, {"expected", expected}});
  for (const Mistake& mistake : mistakes) {
    if (matches(yours, mistake.result)) reject(claim, mistake.advice);
  }
  if (yours.shape() != expected.shape()) {
    reject(claim, fmt::format("The shape is {}, not {}.", yours.shape(), expected.shape()));
  }
  const bool finite = std::isfinite(sum(yours).item());
  reject(claim, finite ? "" : "There is a NaN or an inf. In the debugger, break-nan finds its op.");
}

void expect_gradients(const GradcheckResult& result) {
  if (!result) lesson::draw(result.report);
  expect(result.passed, "Its gradients agree with those found by nudging.");
}

int solved(std::string_view remark) {
  lesson::say("{} {}", terminal::bold("Solved."), remark);
  return 0;
}

void OpsUsed::after_op(std::string_view op, std::span<const Input>, const Tensor&) {
  used_.emplace(op);
}

void OpsUsed::expect_none_of(const std::vector<std::string>& ops) const {
  for (const std::string& op : ops) {
    if (!used_.contains(op)) continue;
    reject("It is your own work.", fmt::format("It calls the library's {}().", op));
  }
}

void OpsUsed::expect_all_of(const std::vector<std::string>& ops) const {
  for (const std::string& op : ops) {
    if (used_.contains(op)) continue;
    reject("It is made of your own parts.", fmt::format("It never calls {}().", op));
  }
}

Tensor record_as(std::string_view op, const Tensor& x) {
  return record(op, x.array(), {x, [](const Tensor& grad) { return grad; }});
}

void show_training(const SequenceModel& model, const std::vector<double>& losses) {
  lesson::draw(plot({{"loss", losses}}, {.x_label = "step", .log_y = true, .height = 7}));
  lesson::say("The last training loss is {:.2g}. Running free, the model answers:", losses.back());
  for (const Example& example : reversal.held_out(3)) {
    const Tokens answer = greedy_decode(model, {example.source}, {.max_tokens = 10})[0];
    lesson::table_row("{}  →  {}", format_digits(example.source),
                      answer.empty() ? "(nothing)" : format_digits(answer));
  }
}

void expect_same_in_training_and_use(const SequenceModel& model) {
  const Batch batch = make_batch(reversal.held_out(8));
  const Tensor in_training = slice(model(batch.source, batch.target), 1, 0, 3);
  const Tensor in_use = model(batch.source, slice(batch.target, 1, 0, 3));
  expect(
      matches(in_training, in_use),
      "The model makes the same first guesses in training as when it runs free.",
      "In training it is handed the whole target. Running free, it has only what it has written.");
}

void expect_to_reverse(const SequenceModel& model) {
  const double percent = 100 * exact_match(model, reversal.held_out(200));
  const std::string found = fmt::format("It gets {:.0f}% right.", percent);
  const std::string claim = "The model reverses at least 90% of 200 sequences that it never saw.";
  if (percent < 90) reject(claim, found);
  expect(true, claim + " " + found);
}

}  // namespace exercise
