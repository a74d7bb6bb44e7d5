// Cache: what a model remembers between the steps of decoding, so that it works on each token once.
// Above all that is attention's keys and values, which for an earlier token never change.
#pragma once

#include <map>
#include <vector>

#include "nn/scope.hpp"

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

// Notes that `count` more tokens have been seen, and returns how many had been before. Without a
// cache that is always 0.
Index advance(Cache* cache, Index count);

// next_logits() for a model with encode(), decode() and `output` as in model.hpp: the source is
// encoded once, and only the unseen tokens are decoded.
template <class Model>
Tensor next_logits_from_cache(const Model& model, const Tensor& source, const Tensor& target,
                              Cache& cache) {
  const Scope scope(model);
  std::vector<Tensor>& encoded = cache.of_source[&model];
  if (encoded.empty()) encoded = {model.encode(source), source};
  const Tensor unseen = slice(target, 1, cache.length, target.size(1));
  const Tensor hidden = model.decode(unseen, encoded[0], encoded[1], &cache);
  return model.output(select(hidden, 1, -1));
}

// concatenate({earlier, latest}, 2), for keys or values [batch, heads, length, d_k]. The result has
// room to grow, so that most steps copy only `latest`. `earlier` may be undefined.
Tensor extended(Tensor earlier, const Tensor& latest);

}  // namespace gradus
