#include "transformer/training/metrics.hpp"

#include <algorithm>

#include "transformer/decoding/greedy.hpp"
#include "transformer/training/checks.hpp"
#include "transformer/training/length_batches.hpp"

namespace gradus {

double exact_match(const SequenceModel& model, const std::vector<Example>& examples, Caller) {
  if (examples.empty()) fail("metrics", "there are no examples to measure on");
  std::vector<Tokens> sources;
  Index longest = 0;
  for (const Example& example : examples) {
    sources.push_back(example.source);
    longest = std::max<Index>(longest, std::ssize(example.target));
  }
  const std::vector<Tokens> answers = greedy_decode(model, sources, {.max_tokens = longest + 1});
  double right = 0;
  for (std::size_t i = 0; i < answers.size(); ++i)
    right += answers[i] == examples[i].target ? 1 : 0;
  return right / static_cast<double>(examples.size());
}

double mean_loss(const SequenceModel& model, const std::vector<Example>& examples, Caller) {
  if (examples.empty()) fail("metrics", "there are no examples to measure on");
  const Evaluating evaluating(model);
  LengthBatches batches(examples, 64);
  double total = 0;
  double labels = 0;
  for (Index step = 0; step < batches.steps_per_pass(); ++step) {
    const Batch batch = batches(step);
    check_batch(model, batch);
    const auto count = static_cast<double>(batch.counted_labels());
    total += count * cross_entropy(model(batch.source, batch.target), batch.labels).item();
    labels += count;
  }
  return total / labels;
}

}  // namespace gradus
