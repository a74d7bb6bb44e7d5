#include "transformer/beam_search.hpp"

#include <algorithm>
#include <cmath>

namespace gradus {
namespace {

struct Candidate {
  Continuation step;
  double log_probability;  // of the draft and the new token together
};

double score_of(double log_probability, Index length, const BeamOptions& search) {
  return log_probability / std::pow(static_cast<double>(length), search.length_penalty);
}

// The `count` likeliest ways to add a token to one of a beam's drafts, the best first. Those drafts
// are the rows from `first_row` on.
std::vector<Candidate> best_candidates(const Beam& beam, const Tensor& log_probabilities,
                                       Index first_row, Index count) {
  std::vector<Candidate> best;
  double to_beat = -INFINITY;
  for (Index i = 0; i < std::ssize(beam.running); ++i) {
    const Index row = first_row + i;
    const std::vector<double> next = select(log_probabilities, 0, row).values();
    const double so_far = beam.running[i].log_probability;
    for (int token = 0; token < std::ssize(next); ++token) {
      const double total = so_far + next[token];
      if (total <= to_beat) continue;
      check_score(total);
      const auto worse = [&](const Candidate& other) { return other.log_probability < total; };
      best.insert(std::find_if(best.begin(), best.end(), worse), {{row, token}, total});
      if (std::ssize(best) > count) best.pop_back();
      if (std::ssize(best) == count) to_beat = best.back().log_probability;
    }
  }
  if (best.empty() && beam.finished.empty()) check_score(-INFINITY);
  return best;
}

// Moves a beam on by one token, and returns how its drafts go on.
std::vector<Continuation> advance(Beam& beam, const std::vector<Candidate>& candidates,
                                  const Drafts& drafts, int end, const BeamOptions& search) {
  std::vector<Continuation> steps;
  beam.running.clear();
  for (Index rank = 0; rank < std::ssize(candidates) && std::ssize(steps) < search.beams; ++rank) {
    const auto [step, log_probability] = candidates[rank];
    const Draft& draft = drafts[step.row];
    Hypothesis hypothesis{draft.answer(), log_probability,
                          score_of(log_probability, draft.written + 1, search)};
    if (step.token != end) hypothesis.tokens.push_back(step.token);

    if (step.token != end && !draft.at_last_token()) {
      beam.running.push_back(hypothesis);
      steps.push_back(step);
    } else if (rank < search.beams) {
      const auto worse = [&](const Hypothesis& other) { return other.score < hypothesis.score; };
      beam.finished.insert(std::find_if(beam.finished.begin(), beam.finished.end(), worse),
                           hypothesis);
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
  std::vector<Beam> beams(inputs.size(), {.running = {Hypothesis()}, .finished = {}});

  for_each_batch(model, inputs, options, [&](Drafts& drafts) {
    for (Index width = 1; drafts.size() > 0; width = search.beams) {  // rows for each input
      const Tensor log_probabilities = drafts.restricted(log_softmax(drafts.next_logits()));

      std::vector<Continuation> unfinished;
      for (Index row = 0; row < drafts.size(); row += width) {
        Beam& beam = beams[drafts[row].input];
        // Twice as many as we keep, since each draft may offer an end token.
        const std::vector<Candidate> candidates =
            best_candidates(beam, log_probabilities, row, 2 * search.beams);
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
