#include "../12_my_embedding.cpp"

int main() {
  const Tensor table = randn({4, 3}).named("table");
  for (const Tensor& ids : {token_ids({2, 0, 3, 1}), token_ids({{1, 1, 3}, {0, 1, 3}})}) {
    expect_equal(my_embedding(table, ids), embedding(table, ids),
                 fmt::format("The ids {} pick their rows.", reshape(ids, {-1})));
    expect_gradients(gradcheck(my_embedding, table, ids));
  }
  return solved(
      "The library adds the rows up without a one-hot matrix: autograd/ops/indexing.cpp.");
}
