// Batches for real sentences. Padding costs as much time as real tokens do, and in a random batch
// it is about half of them. So sentences of similar length go together.
#pragma once

#include <vector>

#include "transformer/training/batch.hpp"

namespace gradus {

// Each batch has about as many tokens as `batch_size` average examples: more short ones, or fewer
// long ones. A pass shows every example once, in new company and a new order. It is a Task.
class LengthBatches {
 public:
  LengthBatches(std::vector<Example> examples, Index batch_size, std::uint64_t seed = 0,
                Caller = {});

  Index steps_per_pass() const { return std::ssize(cuts_) - 1; }
  Batch operator()(Index step) { return make_batch(examples_at(step)); }
  std::vector<Example> examples_at(Index step);

 private:
  void arrange(Index pass);

  std::vector<Example> examples_;
  std::uint64_t seed_;
  Index pass_ = 0;
  std::vector<Index> by_length_;  // the examples' numbers; those of equal length in random order
  std::vector<Index> cuts_;       // batch b is by_length_ from cuts_[b] up to cuts_[b + 1]
  std::vector<Index> order_;      // of the batches in this pass
};

}  // namespace gradus
