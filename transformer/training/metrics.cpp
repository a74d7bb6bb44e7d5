#include "transformer/training/metrics.hpp"

#include <algorithm>

#include "transformer/decoding.hpp"

namespace gradus {
namespace {

// Small groups, so that memory does not grow with the number of examples.
std::vector<std::vector<Example>> groups_of(const std::vector<Example>& examples) {
  if (examples.empty()) fail("metrics", "there are no examples to measure on");
  constexpr std::size_t group_size = 64;
  std::vector<std::vector<Example>> groups((examples.size() - 1) / group_size + 1);
  for (std::size_t i = 0; i < examples.size(); ++i) groups[i / group_size].push_back(examples[i]);
  return groups;
}

}  // namespace

double exact_match(const SequenceModel& model, const std::vector<Example>& examples, Caller) {
  double right = 0;
  for (const std::vector<Example>& group : groups_of(examples)) {
    std::vector<Tokens> sources;
    Index longest = 0;
    for (const Example& example : group) {
      sources.push_back(example.source);
      longest = std::max<Index>(longest, std::ssize(example.target));
    }
    const std::vector<Tokens> answers = greedy_decode(model, sources, {.max_tokens = longest + 1});
    for (std::size_t i = 0; i < group.size(); ++i) right += answers[i] == group[i].target ? 1 : 0;
  }
  return right / static_cast<double>(examples.size());
}

double mean_loss(const SequenceModel& model, const std::vector<Example>& examples, Caller) {
  const Evaluating evaluating(model);
  double total = 0;
  double labels = 0;
  for (const std::vector<Example>& group : groups_of(examples)) {
    const Batch batch = make_batch(group);
    const auto count = static_cast<double>(batch.counted_labels());
    total += count * cross_entropy(model(batch.source, batch.target), batch.labels).item();
    labels += count;
  }
  return total / labels;
}

}  // namespace gradus
