// A check-up for a model of your own, before you train it. It looks for the mistakes that raise no
// error and only make a model learn badly: fmt::print("{}", check_up(model, batch));
#pragma once

#include <string>
#include <vector>

#include "transformer/sequence_model.hpp"
#include "transformer/training/batch.hpp"

namespace gradus {

struct CheckUp {
  std::vector<std::string> passed;
  std::vector<std::string> problems;  // each with what to try
};

// Finds parameters that members() leaves out or that get no gradient, a first loss far from
// ln(vocabulary), unshifted labels, and a decoder that can see the future. It changes nothing.
CheckUp check_up(const SequenceModel& model, const Batch& batch, Caller = {});

std::string to_string(const CheckUp& report);

}  // namespace gradus

template <>
struct fmt::formatter<gradus::CheckUp> : gradus::FormatWithToString {};
