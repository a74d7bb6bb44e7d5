#include "transformer/training/batch.hpp"

#include <algorithm>
#include <numeric>

#include "autograd/autograd.hpp"

namespace gradus {

void check_batch_size(Index batch_size) {
  if (batch_size < 1)
    fail("task", fmt::format("a batch needs at least 1 example, not {}", batch_size));
}

Index Batch::counted_labels() const {
  const Tokens all = labels.ids();
  return std::ssize(all) - std::count(all.begin(), all.end(), ignored_label);
}

Batch Batch::rows(Index begin, Index end) const {
  const auto cut = [&](const Tensor& x) { return x.defined() ? slice(x, 0, begin, end) : x; };
  return {cut(source), cut(target), cut(labels), has_usual_ids};
}

Batch make_batch(const std::vector<Example>& examples, Caller) {
  std::vector<Tokens> sources;
  std::vector<Tokens> targets;
  std::vector<Tokens> labels;
  for (const Example& example : examples) {
    sources.push_back(example.source);
    targets.push_back({start_token});
    targets.back().insert(targets.back().end(), example.target.begin(), example.target.end());
    labels.push_back(example.target);
    labels.back().push_back(end_token);
    for (const Tokens* tokens : {&example.source, &example.target}) {
      if (std::find(tokens->begin(), tokens->end(), padding_token) == tokens->end()) continue;
      fail("make_batch",
           fmt::format("example {} holds the id 0, which is padding", labels.size() - 1),
           "number your own symbols from first_symbol");
    }
  }
  return {pad(sources), pad(targets), pad(labels, ignored_label), true};
}

Task generated_task(std::function<Example(Random&)> generate, Index batch_size, std::uint64_t seed,
                    Caller) {
  check_batch_size(batch_size);
  return [generate = std::move(generate), batch_size, seed](Index step) {
    Random random = Random(seed).fork(step);
    std::vector<Example> examples(batch_size);
    for (Example& example : examples) example = generate(random);
    return make_batch(examples);
  };
}

Task shuffled_task(std::vector<Example> examples, Index batch_size, std::uint64_t seed, Caller) {
  check_batch_size(batch_size);
  if (examples.empty()) fail("task", "there are no examples to train on");
  const Index count = std::ssize(examples);
  const Index steps_per_pass = (count - 1) / batch_size + 1;
  return [=, examples = std::move(examples), order = std::vector<Index>(count),
          shuffled_for = Index{-1}](Index step) mutable {
    if (const Index pass = step / steps_per_pass; pass != shuffled_for) {
      std::iota(order.begin(), order.end(), 0);
      Random(seed).fork(pass).shuffle(order);
      shuffled_for = pass;
    }
    const Index first = step % steps_per_pass * batch_size;
    std::vector<Example> chosen;
    for (Index i = first; i < std::min(first + batch_size, count); ++i) {
      chosen.push_back(examples[order[i]]);
    }
    return make_batch(chosen);
  };
}

}  // namespace gradus
