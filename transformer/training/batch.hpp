// From examples to the batches that a model trains on. Read trainer.hpp next.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "autograd/random.hpp"
#include "transformer/tokens.hpp"

namespace gradus {

// A question and its answer, without start or end tokens.
struct Example {
  Tokens source;
  Tokens target;
};

// The decoder reads the right answer so far, whatever it would have written itself ("teacher
// forcing"), and must name the next token. So the labels are the target, shifted by one:
//
//   target  <start>  4  7  3      <padding>
//   labels  4        7  3  <end>  ignored
struct Batch {
  Tensor source;               // [batch, source_length]; undefined for a model without an encoder
  Tensor target;               // [batch, target_length]
  Tensor labels;               // [batch, target_length]
  bool has_usual_ids = false;  // set by make_batch, so that a model with others is refused

  Index size() const { return labels.size(0); }
  Index counted_labels() const;              // how many are not ignored
  Batch rows(Index begin, Index end) const;  // some of the examples, as views
};

Batch make_batch(const std::vector<Example>& examples, Caller = {});

// A task gives the batch for each step. It depends on nothing else, so a run can resume anywhere.
using Task = std::function<Batch(Index step)>;

void check_batch_size(Index batch_size);

// Fresh examples at every step, from a function of yours.
Task generated_task(std::function<Example(Random&)> generate, Index batch_size = 32,
                    std::uint64_t seed = 0, Caller = {});

// Pass after pass over `examples`, each in a new order. The last batch of a pass may be smaller.
Task shuffled_task(std::vector<Example> examples, Index batch_size = 32, std::uint64_t seed = 0,
                   Caller = {});

}  // namespace gradus
