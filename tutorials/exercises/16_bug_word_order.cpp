// After lesson 13: Find the bug. A layer that has no positions can tell the order of the words.
//
// Lesson 12 showed that attention cannot. With one head, this layer cannot either.
//
//   ./run debug bug_word_order
//   break Heads::operator(), continue, `next`, and compare `print x` with `print value`
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

struct Heads : Module {
  Heads(Index d_model, Index heads)
      : heads(heads), query_projection(d_model, d_model), key_projection(d_model, d_model) {}

  // x and the result are [batch, length, d_model]. To keep it short, the values are x itself.
  Tensor operator()(const Tensor& x) const {
    const Tensor value = separate(x);  // [batch, heads, length, d_k]
    const Tensor query = separate(query_projection(x));
    const Tensor key = separate(key_projection(x));
    const Tensor mixed = attention(query, key, value);
    return join(mixed, x.shape());
  }

  Tensor separate(const Tensor& x) const {
    const Index batch = x.size(0);
    const Index length = x.size(1);
    const Index d_k = x.size(2) / heads;
    return reshape(x, {batch, heads, length, d_k});
  }

  static Tensor join(const Tensor& mixed, const Shape& shape) { return reshape(mixed, shape); }

  Members members() const override {
    return {{"query_projection", query_projection}, {"key_projection", key_projection}};
  }

  Index heads;
  Linear query_projection;
  Linear key_projection;
};
