#include "transformer/training/snapshot.hpp"

#include <algorithm>

namespace gradus {

Snapshot Snapshot::of(const Module& model, Index step) {
  const NoGrad no_grad;
  Snapshot snapshot{step, model.named_parameters()};
  for (auto& [name, weight] : snapshot.weights) weight = clone(weight);
  return snapshot;
}

void Snapshot::restore(const Module& model) const {
  const NamedTensors parameters = model.named_parameters();
  const auto alike = [](const auto& a, const auto& b) {
    return a.first == b.first && a.second.shape() == b.second.shape();
  };
  if (!std::equal(parameters.begin(), parameters.end(), weights.begin(), weights.end(), alike)) {
    fail("restore", fmt::format("the snapshot of step {} is of a different model", step));
  }
  for (std::size_t i = 0; i < weights.size(); ++i) parameters[i].second.assign(weights[i].second);
}

}  // namespace gradus
