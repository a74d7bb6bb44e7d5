// What the trainer checks, so that a mistake stops training with its cause instead of spoiling it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "transformer/sequence_model.hpp"
#include "transformer/training/batch.hpp"

namespace gradus {

// Its parts are of the same examples, and its special tokens are the model's.
void check_batch(const SequenceModel& model, const Batch& batch);

// A report on each parameter that `result` depends on and that is not among `listed`.
std::vector<std::string> unlisted_parameters(const std::vector<Tensor>& listed,
                                             const Tensor& result);

// A parameter that members() leaves out would be neither trained nor saved.
void check_all_listed(const Module& model, const Tensor& logits);

// Runs the forward and backward pass again under a NanFinder, and throws what that finds.
[[noreturn]] void fail_diverged(Index step, const std::function<void()>& passes);

// A bad update shows in the next step's loss. The last step has no next one, so it calls this.
void check_weights(const std::vector<Tensor>& parameters, Index step);

}  // namespace gradus
