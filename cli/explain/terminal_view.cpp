// The short view: the answer, one head, and one choice with what it depended on.
#include <algorithm>
#include <cmath>

#include "autograd/inspect/heat_map.hpp"
#include "autograd/inspect/plot.hpp"
#include "cli/explain/explanation.hpp"

namespace gradus::explaining {
namespace {

constexpr size_t bars_shown = 5;

// "In   3 1 4", on as many lines as it takes.
std::string token_lines(const std::string& caption, const Labels& labels) {
  std::string lines;
  std::string text = terminal::fit(caption, 4);
  for (const std::string& label : labels) {
    const std::string shown = terminal::shorten(label, 40);
    if (terminal::width(text) + terminal::width(shown) >= terminal::page_width) {
      lines += terminal::line(std::exchange(text, "    "));
    }
    text += " " + shown;
  }
  return lines + terminal::line(text);
}

std::string head_picture(const Attention& attention, Index head) {
  const std::string rows = attention.kind == "cross" ? "a token being written" : "a token";
  return terminal::heading(fmt::format("{}, head {}", attention.path, head)) +
         terminal::dim(fmt::format("Each row is {}, and shows where it looks.", rows)) + "\n" +
         heat_map(select(attention.weights, 0, head),
                  {.rows = attention.query_labels, .columns = attention.key_labels, .high = 1});
}

std::string candidate_bars(const Explanation& explanation, const Choice& choice) {
  const std::vector<double> all = temperatures();
  const double normaliser = choice.normalisers[std::find(all.begin(), all.end(), 1) - all.begin()];
  Labels labels;
  std::vector<double> probabilities;
  for (size_t i = 0; i < std::min(bars_shown, choice.candidates.size()); ++i) {
    labels.push_back(choice.candidates[i].label);
    probabilities.push_back(std::exp(choice.candidates[i].logit - normaliser));
  }
  const std::string title = fmt::format("The likeliest candidates for output token {} of {}",
                                        explanation.focus.choice + 1, explanation.choices.size());
  return bar_chart(labels, probabilities, {.title = title, .high = 1});
}

std::string dependence_bars(const Explanation& explanation, const Choice& choice) {
  std::vector<std::pair<double, std::string>> inputs;
  for (size_t i = 0; i < explanation.stacks.size(); ++i) {
    const Stack& stack = explanation.stacks[i];
    for (size_t position = 0; position < choice.dependence[i].size(); ++position) {
      const std::string label = terminal::shorten(stack.labels[position], 20);
      inputs.emplace_back(choice.dependence[i][position],
                          fmt::format("{}  ({} position {:>2})", label, stack.name, position));
    }
  }
  if (inputs.empty()) return "";
  std::sort(inputs.rbegin(), inputs.rend());
  Labels labels;
  std::vector<double> sizes;
  for (size_t i = 0; i < std::min(bars_shown, inputs.size()); ++i) {
    sizes.push_back(inputs[i].first);
    labels.push_back(inputs[i].second);
  }
  const std::string title =
      fmt::format("What choosing {} depended on most: the length of the gradient at each token",
                  terminal::shorten(choice.token.label, 20));
  return "\n" + bar_chart(labels, sizes, {.title = title});
}

}  // namespace

std::string terminal_view(const Explanation& explanation, const ExplainOptions& options) {
  const Stack& first = explanation.stacks[0];
  Labels answer;
  for (const Choice& choice : explanation.choices) answer.push_back(choice.token.label);
  std::string view = terminal::heading(options.title) + terminal::dim(explanation.facts) + "\n\n" +
                     token_lines("In", {first.labels.begin(), first.labels.begin() + first.given}) +
                     token_lines("Out", answer);

  const Focus& focus = explanation.focus;
  if (!explanation.attention.empty()) {
    view += "\n" + head_picture(explanation.attention[focus.attention], focus.head);
  }
  const Choice& choice = explanation.choices[focus.choice];
  return view + "\n" + candidate_bars(explanation, choice) + dependence_bars(explanation, choice);
}

}  // namespace gradus::explaining
