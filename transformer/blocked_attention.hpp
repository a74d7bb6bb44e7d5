// attention() for long sequences. It gives the same result, but never stores the [queries, keys]
// scores, so its memory grows with the length instead of its square. Skip this on a first reading.
#pragma once

#include "transformer/mask.hpp"

namespace gradus {

// True for long sequences, unless someone is recording attention's steps.
bool worth_blocking(const Tensor& query, const Tensor& key);

// All three are [batch, heads, length, width], of one dtype, and not empty.
Tensor blocked_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                         const Mask& mask = Mask::all(), Caller = {});

}  // namespace gradus
