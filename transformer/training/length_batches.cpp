#include "transformer/training/length_batches.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "autograd/autograd.hpp"

namespace gradus {

LengthBatches::LengthBatches(std::vector<Example> examples, Index batch_size, std::uint64_t seed,
                             Caller)
    : examples_(std::move(examples)), seed_(seed), by_length_(examples_.size()), cuts_{0} {
  if (examples_.empty()) fail("task", "there are no examples to train on");
  check_batch_size(batch_size);
  const Index count = std::ssize(examples_);
  Index tokens = 0;
  for (const Example& example : examples_) {
    tokens += std::ssize(example.source) + std::ssize(example.target) + 1;
  }
  const Index budget = tokens * batch_size / count;

  // The lengths come in the same order in every pass, so the cuts are worked out once.
  arrange(0);
  Index widest_source = 0;
  for (Index i = 0; i < count; ++i) {
    const Example& example = examples_[by_length_[i]];
    widest_source = std::max<Index>(widest_source, std::ssize(example.source));
    const Index padded = (i + 1 - cuts_.back()) * (widest_source + std::ssize(example.target) + 1);
    if (padded > budget && i > cuts_.back()) {
      cuts_.push_back(i);
      widest_source = std::ssize(example.source);
    }
  }
  cuts_.push_back(count);
  arrange(0);
}

std::vector<Example> LengthBatches::examples_at(Index step) {
  if (step / steps_per_pass() != pass_) arrange(step / steps_per_pass());
  const Index batch = order_[step % steps_per_pass()];
  std::vector<Example> chosen;
  for (Index i = cuts_[batch]; i < cuts_[batch + 1]; ++i)
    chosen.push_back(examples_[by_length_[i]]);
  return chosen;
}

void LengthBatches::arrange(Index pass) {
  pass_ = pass;
  Random random = Random(seed_).fork(pass);
  std::iota(by_length_.begin(), by_length_.end(), 0);
  random.shuffle(by_length_);

  // By the target's length, then the source's: rising and falling in turn, so that a batch which
  // spans two target lengths still has sources of one size.
  std::vector<std::array<Index, 4>> keys;
  for (const Index i : by_length_) {
    const Index target = std::ssize(examples_[i].target);
    const Index source = std::ssize(examples_[i].source);
    const Index shuffled_place = std::ssize(keys);
    keys.push_back({target, target % 2 == 0 ? source : -source, shuffled_place, i});
  }
  std::sort(keys.begin(), keys.end());
  for (std::size_t place = 0; place < keys.size(); ++place) by_length_[place] = keys[place].back();

  order_.resize(steps_per_pass());
  std::iota(order_.begin(), order_.end(), 0);
  random.shuffle(order_);
}

}  // namespace gradus
