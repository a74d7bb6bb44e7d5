// After lesson 10: Find the bug. Attention mixes the values into something that none of them is.
//
// This layer worked on one sentence. Then someone gave it a batch of them.
//
//   ./run debug bug_strange_mix
//   break SelfAttention::operator(), continue, `next` a few times, and print each result
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

struct SelfAttention : Module {
  explicit SelfAttention(Index d_model)
      : query_projection(d_model, d_model),
        key_projection(d_model, d_model),
        value_projection(d_model, d_model) {}

  // x and the result are [batch, length, d_model].
  Tensor operator()(const Tensor& x) const {
    const Tensor query = query_projection(x);
    const Tensor key = key_projection(x);
    const Tensor value = value_projection(x);
    const Tensor scores = matmul(query, transpose(key));
    const Tensor scaled = scores / std::sqrt(key.size(-1));
    const Tensor weights = softmax(scaled, 1);
    return matmul(weights, value);
  }

  Members members() const override {
    return {{"query_projection", query_projection},
            {"key_projection", key_projection},
            {"value_projection", value_projection}};
  }

  Linear query_projection;
  Linear key_projection;
  Linear value_projection;
};
