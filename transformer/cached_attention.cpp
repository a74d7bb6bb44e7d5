// Multi-head attention while decoding, when the keys and values of earlier steps are in a Cache.
// Training never comes here.
#include "transformer/multi_head_attention.hpp"

namespace gradus {

// The arguments are those of the new tokens alone. Their keys and values join the earlier ones.
Tensor MultiHeadAttention::attend_to_all_so_far(const Tensor& query, const Tensor& key,
                                                const Tensor& value, const Mask& mask,
                                                Cache& cache) const {
  std::vector<Tensor>& saved = cache.saved[this];
  saved.resize(2);
  Tensor& all_keys = saved[0];
  Tensor& all_values = saved[1];
  all_keys = extended(std::move(all_keys), key);
  all_values = extended(std::move(all_values), value);
  return attend(query, all_keys, all_values, mask);
}

// The memory is the same at every step, and so are its keys and values. In beam search several rows
// of x share a row of memory, and their queries go side by side.
Tensor MultiHeadAttention::attend_to_cached_memory(const Tensor& x, const Tensor& memory,
                                                   const Mask& mask, Cache& cache) const {
  std::vector<Tensor>& saved = cache.of_source[this];
  if (saved.empty()) {
    saved = {contiguous(split_heads(key_projection(memory), heads)),
             contiguous(split_heads(value_projection(memory), heads))};
  }
  const Tensor by_source = reshape(x, {memory.size(0), -1, x.size(-1)});
  const Tensor query = split_heads(query_projection(by_source), heads);
  return reshape(attend(query, saved[0], saved[1], mask), x.shape());
}

}  // namespace gradus
