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

  // What depends on the source alone, with a row for each source. In beam search that one row
  // serves several neighbouring rows of the batch.
  std::map<const Module*, std::vector<Tensor>> of_source;

  // Keeps only these rows of the batch and these sources, in this order, as when some are finished.
  void keep(const std::vector<int>& rows, const std::vector<int>& sources);
};

// concatenate({earlier, latest}, 2), for keys or values [batch, heads, length, d_k]. The result has
// room to grow, so that most steps copy only `latest`. `earlier` may be undefined.
Tensor extended(Tensor earlier, const Tensor& latest);

}  // namespace gradus
