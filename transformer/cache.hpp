// Cache: what a model remembers between the steps of decoding, so that it works on each token once.
// Above all that is attention's keys and values, which for an earlier token never change.
#pragma once

#include <map>
#include <vector>

#include "nn/module.hpp"

namespace gradus {

struct Cache {
  Index length = 0;  // how many target tokens the model has seen

  // What each layer has saved. The first axis of every tensor is the batch.
  std::map<const Module*, std::vector<Tensor>> saved;

  // Keeps only these sequences of the batch, in this order, as when some have finished.
  void keep(const Tensor& rows) {
    for (auto& [layer, tensors] : saved) {
      for (Tensor& tensor : tensors) tensor = embedding(tensor, rows);
    }
  }
};

}  // namespace gradus
