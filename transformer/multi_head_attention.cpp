#include "transformer/multi_head_attention.hpp"

#include "transformer/attention.hpp"
#include "transformer/blocked_attention.hpp"

namespace gradus {

MultiHeadAttention::MultiHeadAttention(const ModelConfig& config, Caller)
    : heads(config.heads),
      query_projection(config.d_model, config.d_model),
      key_projection(config.d_model, config.d_model),
      value_projection(config.d_model, config.d_model),
      output_projection(config.d_model, config.d_model),
      custom_attention(config.attention) {
  if (heads < 1 || config.d_model % heads != 0) {
    fail("attention",
         fmt::format("d_model {} cannot be split into {} equal heads", config.d_model, heads));
  }
}

// Self-attention. The query, the key and the value are each [batch, heads, length, d_k].
Tensor MultiHeadAttention::operator()(const Tensor& x, const Mask& mask, Cache* cache,
                                      Caller) const {
  const Scope scope(*this);
  const Tensor query = split_heads(query_projection(x), heads);
  const Tensor key = split_heads(key_projection(x), heads);
  const Tensor value = split_heads(value_projection(x), heads);
  if (cache != nullptr) return attend_to_all_so_far(query, key, value, mask, *cache);
  return attend(query, key, value, mask);
}

// Encoder-decoder attention: the same, but the keys and values come from `memory`.
Tensor MultiHeadAttention::operator()(const Tensor& x, const Tensor& memory, const Mask& mask,
                                      Cache* cache, Caller) const {
  const Scope scope(*this);
  if (cache != nullptr) return attend_to_cached_memory(x, memory, mask, *cache);
  const Tensor query = split_heads(query_projection(x), heads);
  const Tensor key = split_heads(key_projection(memory), heads);
  const Tensor value = split_heads(value_projection(memory), heads);
  return attend(query, key, value, mask);
}

Tensor MultiHeadAttention::attend(const Tensor& query, const Tensor& key, const Tensor& value,
                                  const Mask& mask) const {
  observe("query", query);
  observe("key", key);
  observe("value", value);
  Tensor mixed;  // [batch, heads, queries, d_v]
  if (custom_attention) {
    mixed = custom_attention(query, key, value, mask);
  } else if (worth_blocking(query, key)) {
    mixed = blocked_attention(query, key, value, mask);
  } else {
    mixed = attention(query, key, value, mask);
  }
  observe("mixed", mixed);
  return output_projection(merge_heads(mixed));
}

Members MultiHeadAttention::members() const {
  return {{"query_projection", query_projection},
          {"key_projection", key_projection},
          {"value_projection", value_projection},
          {"output_projection", output_projection}};
}

Tensor split_heads(const Tensor& x, Index heads, Caller) {
  if (x.rank() != 3 || heads < 1 || x.size(2) % heads != 0) {
    fail("split_heads", fmt::format("cannot split {} into {} heads", x.shape(), heads),
         "the input must be [batch, length, d_model], even for a batch of one");
  }
  const Tensor sliced = reshape(x, {x.size(0), x.size(1), heads, x.size(2) / heads});
  return transpose(sliced, 1, 2);  // [batch, heads, length, d_k]
}

Tensor merge_heads(const Tensor& x, Caller) {
  const Tensor by_token = transpose(x, 1, 2);  // [batch, length, heads, d_v]
  return reshape(by_token, {x.size(0), x.size(2), x.size(1) * x.size(3)});
}

}  // namespace gradus
