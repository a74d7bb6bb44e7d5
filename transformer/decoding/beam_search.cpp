#include "transformer/decoding/beam_search.hpp"

#include <algorithm>
#include <cmath>

#include "autograd/kernels/decoding.hpp"

namespace gradus {
namespace {

struct Candidate {
  Continuation step;
  double log_probability;  // of the draft and the new token together
};

double score_of(double log_probability, Index length, const BeamOptions& search) {
  return log_probability / std::pow(static_cast<double>(length), search.length_penalty);
}

// The likeliest few next tokens of each draft, row after row. No other token can get into a beam.
struct Shortlist {
  Index per_row;
  Tokens tokens;
  std::vector<double> log_probabilities;
};

Shortlist shortlist_of(const Tensor& log_probabilities, Index count) {
  const Index per_row = std::min(count, log_probabilities.size(1));
  const Tensor tokens(kernels::top_k(log_probabilities.array(), per_row));
  return {per_row, tokens.ids(), gather(log_probabilities, 1, tokens).values()};
}

// The `count` likeliest ways to add a token to one of a beam's drafts, the best first. Those drafts
// are the rows from `first_row` on.
std::vector<Candidate> best_candidates(const Beam& beam, const Shortlist& next, Index first_row,
                                       Index count) {
  std::vector<Candidate> best;
  best.reserve(count + 1);
  for (Index row = first_row; row < first_row + std::ssize(beam.running); ++row) {
    const double so_far = beam.running[row - first_row].log_probability;
    for (Index i = row * next.per_row; i < (row + 1) * next.per_row; ++i) {
      const double total = so_far + next.log_probabilities[i];
      if (total <= (std::ssize(best) < count ? -INFINITY : best.back().log_probability)) break;
      check_score(total);
      const auto worse = [&](const Candidate& other) { return other.log_probability < total; };
      best.insert(std::find_if(best.begin(), best.end(), worse), {{row, next.tokens[i]}, total});
      if (std::ssize(best) > count) best.pop_back();
    }
  }
  if (best.empty() && beam.finished.empty()) check_score(-INFINITY);
  return best;
}

// Moves a beam on by one token, and returns how its drafts go on.
std::vector<Continuation> advance(Beam& beam, const std::vector<Candidate>& candidates,
                                  const Drafts& drafts, int end, const BeamOptions& search) {
  std::vector<Continuation> steps;
  steps.reserve(search.beams);
  beam.running.clear();
  for (Index rank = 0; rank < std::ssize(candidates) && std::ssize(steps) < search.beams; ++rank) {
    const auto [step, log_probability] = candidates[rank];
    const Draft& draft = drafts[step.row];
    const double score = score_of(log_probability, draft.written + 1, search);

    if (step.token != end && !draft.at_last_token()) {
      beam.running.push_back({{}, log_probability, score});
      steps.push_back(step);
    } else if (rank < search.beams) {
      Tokens answer = draft.answer();
      if (step.token != end) answer.push_back(step.token);
      const auto worse = [&](const Hypothesis& other) { return other.score < score; };
      beam.finished.insert(std::find_if(beam.finished.begin(), beam.finished.end(), worse),
                           {answer, log_probability, score});
    }
  }
  return steps;
}

// A running hypothesis may be behind now and still win, because the length penalty forgives more as
// it grows. At best all its further tokens are certain, and it ends at the length that suits it.
bool is_over(const Beam& beam, Index limit, const BeamOptions& search) {
  if (beam.running.empty()) return true;
  if (beam.finished.empty()) return false;
  if (search.beams == 1 || (search.stop_early && search.stop_early(beam))) return true;
  const Hypothesis& leader = beam.running[0];
  const double at_best = std::max(leader.score, score_of(leader.log_probability, limit, search));
  return at_best <= beam.finished[0].score;
}

void check_search(const BeamOptions& search) {
  constexpr Index most_beams = 1000;
  if (search.beams < 1 || search.beams > most_beams) {
    fail("beam search", fmt::format("needs 1 to {} beams, not {}", most_beams, search.beams));
  }
  if (!std::isfinite(search.length_penalty)) {
    fail("beam search", fmt::format("the length penalty is {}", search.length_penalty));
  }
}

}  // namespace

std::vector<Hypothesis> beam_search(const SequenceModel& model, const std::vector<Tokens>& inputs,
                                    const BeamOptions& search, const DecodingOptions& options,
                                    Caller) {
  check_search(search);
  const int end = model.conventions().end;
  const Index wanted = 2 * search.beams;  // since each draft may offer an end token
  std::vector<Beam> beams(inputs.size(), {.running = {Hypothesis()}, .finished = {}});

  for_each_batch(model, inputs, options, [&](Drafts& drafts) {
    for (Index width = 1; drafts.size() > 0; width = search.beams) {  // rows for each input
      const Tensor log_probabilities = drafts.restricted(log_softmax(drafts.next_logits()));
      const Shortlist next = shortlist_of(log_probabilities, wanted);

      std::vector<Continuation> unfinished;
      for (Index row = 0; row < drafts.size(); row += width) {
        Beam& beam = beams[drafts[row].input];
        const std::vector<Candidate> candidates = best_candidates(beam, next, row, wanted);
        std::vector<Continuation> steps = advance(beam, candidates, drafts, end, search);
        if (is_over(beam, drafts[row].limit, search)) continue;

        steps.resize(search.beams, Continuation(steps[0]));  // spare rows, which nobody reads
        unfinished.insert(unfinished.end(), steps.begin(), steps.end());
      }
      drafts.continue_with(unfinished);
    }
  });

  std::vector<Hypothesis> winners(inputs.size());
  for (Index input = 0; input < std::ssize(inputs); ++input) {
    if (!beams[input].finished.empty()) winners[input] = beams[input].finished[0];
    if (!options.on_token) continue;
    for (const int token : winners[input].tokens) options.on_token(input, token);
  }
  return winners;
}

}  // namespace gradus
