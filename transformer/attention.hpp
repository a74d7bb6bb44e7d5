// Scaled dot-product attention (section 3.2.1 of the paper): each query is scored against every
// key, and gets back a mix of the values, weighted by those scores. Read multi_head_attention.hpp
// next.
#pragma once

#include "transformer/mask.hpp"

namespace gradus {

// query [..., queries, d_k], key [..., keys, d_k] and value [..., keys, d_v] give
// [..., queries, d_v].
Tensor attention(const Tensor& query, const Tensor& key, const Tensor& value,
                 const Mask& mask = Mask::all(), Caller = {});

}  // namespace gradus
