#include "transformer/attention.hpp"

#include <cmath>

namespace gradus {

// softmax(Q·Kᵀ / √d_k)·V
Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value, const Mask& mask,
                 Caller) {
  const auto d_k = static_cast<double>(key.size(-1));
  const Tensor scores = matmul(query, transpose(key));  // [batch, heads, queries, keys]
  const Tensor scaled = scores / std::sqrt(d_k);
  const Tensor masked = hide(scaled, mask);
  const Tensor weights = softmax(masked);  // each row sums to 1
  observe("scores", scores);
  observe("scaled", scaled);
  observe("masked", masked);
  observe("weights", weights);
  return matmul(weights, value);  // [batch, heads, queries, d_v]
}

}  // namespace gradus
