// After lesson 11: Scaled dot-product attention.
//
// query is [..., queries, d_k], key is [..., keys, d_k] and value is [..., keys, d_v]. Score each
// query against every key, scale the scores, make weights of them, and mix the values.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

// Yours, in the last exercise. Until then the check lends you the library's.
Tensor my_matmul(const Tensor& a, const Tensor& b);
Tensor my_softmax(const Tensor& scores);

Tensor my_attention(const Tensor& query, const Tensor& key, const Tensor& value, const Mask& mask) {
  const Tensor scores = todo();  // [..., queries, keys]
  const Tensor scaled = todo();
  const Tensor masked = hide(scaled, mask);  // lesson 14 explains this; go on from `masked`
  return todo();                             // [..., queries, d_v]
}
