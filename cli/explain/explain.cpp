#include "cli/explain/explain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "autograd/inspect/recorder.hpp"
#include "autograd/inspect/terminal.hpp"
#include "cli/explain/explanation.hpp"
#include "nn/files/whole_file.hpp"

namespace gradus {
namespace {

using namespace explaining;

void check_length(const char* what, const Tokens& tokens, const char* hint) {
  if (std::ssize(tokens) <= max_explained_tokens) return;
  fail("explain",
       fmt::format("the {} has {} tokens, and at most {} can be drawn", what, tokens.size(),
                   max_explained_tokens),
       hint);
}

Labels labels_of(const Tokens& tokens, const ExplainOptions& options) {
  Labels labels;
  for (const int id : tokens) labels.push_back(terminal::printable(options.label(id)));
  return labels;
}

// Decoding leaves the end token out, but writing it was a choice too.
Tokens greedy_answer(const SequenceModel& model, const Tokens& input, DecodingOptions decoding) {
  decoding.max_tokens = std::min(decoding.max_tokens, max_explained_tokens + 1);
  Tokens answer = greedy_decode(model, {input}, decoding)[0];
  const double extra = decoding.extra_tokens_per_input_token * static_cast<double>(input.size());
  const bool cut_off = std::ssize(answer) >= decoding.max_tokens + static_cast<Index>(extra);
  if (!cut_off) answer.push_back(model.conventions().end);
  return answer;
}

// The decoder reads its own answer, all but the last token. Thanks to the causal mask, one pass
// over that gives the numbers of every step of decoding.
Explanation plan_writing(const SequenceModel& model, const Tokens& input,
                         const ExplainOptions& options) {
  const Conventions conventions = model.conventions();
  const Tokens answer =
      options.answer ? *options.answer : greedy_answer(model, input, options.decoding);
  if (answer.empty()) fail("explain", "the answer is empty, so there is nothing to explain");
  check_length("answer", answer, "lower --max-tokens");

  Stack decoder{"decoder", conventions.has_encoder ? Tokens() : input};
  if (conventions.start != no_token) {
    decoder.tokens.insert(decoder.tokens.begin(), conventions.start);
  }
  decoder.given = std::ssize(decoder.tokens);
  decoder.tokens.insert(decoder.tokens.end(), answer.begin(), answer.end() - 1);

  Explanation plan{.kind = conventions.has_encoder ? "encoder-decoder" : "decoder-only"};
  if (conventions.has_encoder) plan.stacks.push_back({"encoder", input, std::ssize(input)});
  plan.stacks.push_back(decoder);
  const Labels labels = labels_of(answer, options);
  for (Index i = 0; i < std::ssize(answer); ++i) {
    plan.choices.push_back({decoder.given - 1 + i, {answer[i], labels[i]}});
  }
  return plan;
}

// The likeliest token at the position of each choice.
Tokens fill_blanks(const SequenceModel& model, const Explanation& plan) {
  const Tensor logits = run_model(model, plan.stacks);
  const Tokens best = argmax(logits, -1).ids();
  Tokens answer;
  for (const Choice& choice : plan.choices) {
    answer.push_back(best[choice.position]);
    check_score(logits.at({choice.position, answer.back()}));
  }
  return answer;
}

// The choices are at the blanks. In a text without any, they are at its first tokens.
Explanation plan_filling(const SequenceModel& model, const Tokens& input,
                         const ExplainOptions& options) {
  Explanation plan{.kind = "encoder-only", .stacks = {{"encoder", input, std::ssize(input)}}};
  const bool has_blanks = std::count(input.begin(), input.end(), options.mask_token) > 0;
  for (Index i = 0; i < std::ssize(input); ++i) {
    const bool wanted =
        has_blanks ? input[i] == options.mask_token : i < options.decoding.max_tokens;
    if (wanted) plan.choices.push_back({i, {}});
  }
  const Tokens answer = fill_blanks(model, plan);
  const Labels labels = labels_of(answer, options);
  for (size_t i = 0; i < answer.size(); ++i) plan.choices[i].token = {answer[i], labels[i]};
  return plan;
}

// The final answer's tokens go through each snapshot, so that the rows of the pictures stay put.
std::vector<Moment> replay_training(const SequenceModel& model, const Tokens& input,
                                    const ExplainOptions& options, const Explanation& explanation) {
  if (options.snapshots.empty()) return {};
  const Snapshot today = Snapshot::of(model, 0);
  std::vector<Moment> moments;
  try {
    for (const Snapshot& snapshot : options.snapshots) {
      snapshot.restore(model);
      const Tokens answer = options.mask_token == no_token
                                ? greedy_answer(model, input, options.decoding)
                                : fill_blanks(model, explanation);
      Moment& moment = moments.emplace_back(Moment{snapshot.step, labels_of(answer, options)});
      const Recorder recorder({"*.weights"});
      run_model(model, explanation.stacks);
      for (const Attention& attention : explanation.attention) {
        const Tensor weights = recorder[attention.path + ".weights"];
        moment.weights.push_back(reshape(weights, attention.weights.shape()));
      }
    }
  } catch (...) {
    today.restore(model);
    throw;
  }
  today.restore(model);
  return moments;
}

}  // namespace

void check_explainable(const Tokens& input) {
  if (input.empty()) fail("explain", "the input is empty");
  check_length("input", input, "give a shorter text");
}

std::string explain(const SequenceModel& model, const Tokens& input, const ExplainOptions& options,
                    Caller) {
  check_explainable(input);
  if (options.decoding.max_tokens < 1) fail("explain", "max_tokens must be at least 1");

  const Evaluating evaluating(model);
  Explanation explanation = options.mask_token == no_token ? plan_writing(model, input, options)
                                                           : plan_filling(model, input, options);
  for (Stack& stack : explanation.stacks) stack.labels = labels_of(stack.tokens, options);

  const Tensor logits = record_forward(model, options.layers, explanation);
  explanation.vocabulary = logits.size(1);
  explanation.facts = fmt::format("{} model, {} parameters, a vocabulary of {} tokens",
                                  explanation.kind, fmt::group_digits(model.parameter_count()),
                                  fmt::group_digits(explanation.vocabulary));
  explanation.focus = choose_focus(explanation);

  // Each choice costs a backward pass, and the terminal shows only one.
  if (options.html.empty()) {
    Choice& choice = explanation.choices[explanation.focus.choice];
    rank_candidates(logits, options, choice);
    trace_back(logits, explanation, choice);
    return terminal_view(explanation, options);
  }

  check_page_size(explanation, options);
  for (Choice& choice : explanation.choices) {
    rank_candidates(logits, options, choice);
    trace_back(logits, explanation, choice);
  }
  explanation.moments = replay_training(model, input, options, explanation);
  write_atomically(options.html, {html_page(explanation, options)});
  return terminal_view(explanation, options);
}

}  // namespace gradus
