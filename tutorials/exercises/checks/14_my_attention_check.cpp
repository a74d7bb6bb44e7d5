#include "../14_my_attention.cpp"

Tensor my_matmul(const Tensor& a, const Tensor& b) { return record_as("my_matmul", matmul(a, b)); }
Tensor my_softmax(const Tensor& scores) { return record_as("my_softmax", softmax(scores)); }

int main() {
  const Tensor query = tensor({{1, 0, 2}, {0, 3, 1}}).named("query");
  const Tensor key = tensor({{2, 1, 0}, {0, 1, 2}}).named("key");
  const Tensor value = tensor({{1, 0}, {4, 2}}).named("value");
  const OpsUsed ops;
  const Tensor yours = my_attention(query, key, value, Mask::all());
  const double root = std::sqrt(3);
  const Tensor weights = attention(query, key, eye(2));
  expect_equal(
      yours, attention(query, key, value), "Two queries get the right mix of two values.",
      {{attention(query * root, key, value), "The scores are not scaled."},
       {attention(query / root, key, value), "You divide by d_k, not by its square root."},
       {attention(query * 3, key, value), "You multiply by √d_k instead of dividing."},
       {attention(query * root / std::sqrt(2), key, value),
        "d_k is the width of a key: the size of its last axis."},
       {attention(key, query, value), "Your scores have a row for each key, not each query."},
       {weights, "Those are the weights. The result is a mix of the values."},
       {matmul(weights, key), "You mix the keys instead of the values."}});
  ops.expect_all_of({"my_matmul", "my_softmax"});

  const Tensor queries = randn({2, 3, 4});
  const Tensor keys = randn({2, 5, 4});
  const Tensor values = randn({2, 5, 6});
  const Mask mask = Mask::causal(3, 5);
  expect_equal(
      my_attention(queries, keys, values, mask), attention(queries, keys, values, mask),
      "It works on a batch, with a mask.",
      {{attention(queries, keys, values), "The mask has no effect. Go on from `masked`."}});
  expect_gradients(gradcheck([](const Tensor& q, const Tensor& k,
                                const Tensor& v) { return my_attention(q, k, v, Mask::all()); },
                             query, key, value));
  return solved("The library's is in transformer/attention.cpp, and is hardly longer.");
}
