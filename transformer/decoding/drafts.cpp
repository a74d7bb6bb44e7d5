#include "transformer/decoding/drafts.hpp"

#include <algorithm>
#include <cmath>

#include "autograd/kernels/threads.hpp"

namespace gradus {
namespace {

void check_options(const DecodingOptions& options) {
  if (options.max_tokens < 0) {
    fail("decoding", fmt::format("max_tokens must be at least 0, not {}", options.max_tokens));
  }
  if (!(options.extra_tokens_per_input_token >= 0 && options.extra_tokens_per_input_token < 1e6)) {
    fail("decoding", fmt::format("cannot allow {} extra tokens for each token of the input",
                                 options.extra_tokens_per_input_token));
  }
  if (options.batch_size < 1) {
    fail("decoding", fmt::format("batch_size must be at least 1, not {}", options.batch_size));
  }
}

Draft first_draft(const Conventions& conventions, const std::vector<Tokens>& inputs, Index input,
                  const DecodingOptions& options) {
  const Tokens& given = inputs[input];
  Tokens tokens = conventions.has_encoder ? Tokens() : given;
  if (conventions.start != no_token) tokens.insert(tokens.begin(), conventions.start);
  if (tokens.empty()) {
    fail("decoding", "the prompt is empty, and this model has no start token",
         "give it at least one token to continue");
  }
  const double extra = options.extra_tokens_per_input_token * static_cast<double>(given.size());
  constexpr Index endless = Index{1} << 60;
  const Index limit = std::min(options.max_tokens, endless) + static_cast<Index>(extra);
  return {.input = input, .tokens = tokens, .limit = limit};
}

Draft continued(const Draft& draft, int token) {
  Tokens tokens(draft.tokens.size() + 1, token);
  std::copy(draft.tokens.begin(), draft.tokens.end(), tokens.begin());
  return {draft.input, std::move(tokens), draft.written + 1, draft.limit};
}

// Sources may be padded, but drafts all have to be of one length. `drafts` is sorted by length.
std::vector<std::vector<Draft>> cut_into_batches(std::vector<Draft> drafts, Index batch_size) {
  std::vector<std::vector<Draft>> batches;
  for (Draft& draft : drafts) {
    const bool fits = !batches.empty() && std::ssize(batches.back()) < batch_size &&
                      batches.back()[0].tokens.size() == draft.tokens.size();
    if (!fits) batches.emplace_back();
    batches.back().push_back(std::move(draft));
  }
  return batches;
}

}  // namespace

Drafts::Drafts(const SequenceModel& model, std::vector<Draft> drafts, Tensor source,
               const DecodingOptions& options)
    : model_(model), options_(options), drafts_(std::move(drafts)), source_(std::move(source)) {}

Tensor Drafts::next_logits() {
  Tokens rows;
  for (const Draft& draft : drafts_) {
    rows.insert(rows.end(), draft.tokens.begin(), draft.tokens.end());
  }
  const Tensor target = token_ids(rows, {size(), std::ssize(rows) / size()});
  Cache empty;
  return model_.next_logits(source_, target, options_.use_cache ? cache_ : empty);
}

Tensor Drafts::restricted(Tensor scores) const {
  if (!scores.is_sole_owner()) scores = clone(scores);  // the model may still need its own
  const Conventions conventions = model_.conventions();
  for (const int token : {conventions.padding, conventions.start}) {
    if (token == no_token || token == conventions.end || token >= scores.size(1)) continue;
    select(scores, 1, token).assign(full({}, -INFINITY));
  }
  if (options_.adjust) {
    for (Index row = 0; row < size(); ++row) options_.adjust(drafts_[row], select(scores, 0, row));
  }
  return scores;
}

void Drafts::continue_with(const std::vector<Continuation>& continuations) {
  Index drafts_per_input = 0;
  for (const Draft& draft : drafts_) drafts_per_input += draft.input == drafts_[0].input ? 1 : 0;

  std::vector<Draft> longer;
  longer.reserve(continuations.size());
  std::vector<int> rows;
  std::vector<int> sources;  // which of the inputs that were left are left still
  for (const auto [row, token] : continuations) {
    longer.push_back(continued(drafts_[row], token));
    rows.push_back(static_cast<int>(row));
    const auto source = static_cast<int>(row / drafts_per_input);
    if (sources.empty() || sources.back() != source) sources.push_back(source);
  }
  drafts_ = std::move(longer);
  if (drafts_.empty()) return;
  if (source_.defined()) source_ = embedding(source_, token_ids(rows, {size()}));
  cache_.keep(rows, sources);
}

void for_each_batch(const SequenceModel& model, const std::vector<Tokens>& inputs,
                    const DecodingOptions& options, const std::function<void(Drafts&)>& work) {
  check_options(options);
  const Conventions conventions = model.conventions();
  std::vector<Draft> drafts;
  for (Index input = 0; input < std::ssize(inputs); ++input) {
    Draft draft = first_draft(conventions, inputs, input, options);
    if (draft.limit > 0) drafts.push_back(std::move(draft));
  }
  std::sort(drafts.begin(), drafts.end(), [&](const Draft& a, const Draft& b) {
    return std::pair(inputs[a.input].size(), a.input) < std::pair(inputs[b.input].size(), b.input);
  });

  // As in training, a thread takes a batch of its own, if there are enough inputs to go round.
  // Whoever streams or watches sees everything in order, on their own thread.
  constexpr Index least_inputs = 8;
  const Index count = std::ssize(drafts);
  const bool watched = options.on_token || context.observer != nullptr;
  const Index threads = watched ? 1 : std::clamp<Index>(count / least_inputs, 1, get_num_threads());
  const Index batch_size = std::min(options.batch_size, (count + threads - 1) / threads);
  const std::vector<std::vector<Draft>> batches = cut_into_batches(std::move(drafts), batch_size);

  const Evaluating evaluating(model);
  const auto run_batch = [&](Index i) {
    const Scope scope(model);
    std::vector<Tokens> sources;
    for (const Draft& draft : batches[i]) sources.push_back(inputs[draft.input]);
    const Tensor source = conventions.has_encoder ? pad(sources, conventions.padding) : Tensor();
    Drafts batch(model, batches[i], source, options);
    work(batch);
  };
  if (threads > 1) return run_tasks_in_context(std::ssize(batches), run_batch);
  for (Index i = 0; i < std::ssize(batches); ++i) run_batch(i);
}

void check_picks(const Tensor& logits, const Tokens& picked) {
  const Tensor ids = token_ids(picked, {logits.size(0), 1});
  for (const double score : gather(logits, 1, ids).values()) check_score(score);
}

void check_score(double score) {
  if (std::isfinite(score)) return;
  fail("decoding", fmt::format("the next token's score is {}", score),
       score < 0 ? "every token has been ruled out" : "the model's weights may have diverged");
}

}  // namespace gradus
