// How good a model is on examples that it did not train on.
#pragma once

#include <vector>

#include "transformer/sequence_model.hpp"
#include "transformer/training/batch.hpp"

namespace gradus {

// The fraction of examples whose whole answer is right when the model runs free, reading its own
// output. That is the honest test: with teacher forcing, a model that peeks at the future passes.
double exact_match(const SequenceModel& model, const std::vector<Example>& examples, Caller = {});

// The cross-entropy for each token, with teacher forcing and no label smoothing.
double mean_loss(const SequenceModel& model, const std::vector<Example>& examples, Caller = {});

}  // namespace gradus
