// After lesson 9: The backward rule of an embedding.
//
// The forward pass picks a row of `table` [vocabulary, d_model] for each id. The rule gets a
// gradient for each row that was picked, and must return one for the whole table.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_embedding(const Tensor& table, const Tensor& ids) {
  const Tensor rows = embedding(table, ids);
  const auto rule = [=](const Tensor& grad) -> Tensor {
    const Tensor grads = reshape(grad, {-1, table.size(1)});           // [count, d_model]
    const Tensor picked = one_hot(reshape(ids, {-1}), table.size(0));  // [count, vocabulary]
    return todo();
  };
  return record("my_embedding", rows.array(), {table, rule}, ids);
}
