// After lesson 13: Splitting into heads, and merging them again.
//
// Head 0 gets the first d_k = d_model / heads numbers of every token, head 1 the next d_k, and so
// on. Use views, from autograd/ops/views.hpp, and no loops.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

// [batch, length, d_model] to [batch, heads, length, d_k].
Tensor my_split_heads(const Tensor& x, Index heads) { return todo(); }

// And back.
Tensor my_merge_heads(const Tensor& x) { return todo(); }
