#include "../16_bug_word_order.cpp"

int main() {
  const Heads layer(4, 2);
  const Tensor words = reshape(arange(12), {3, 4}) / 10;
  const auto last_word = [&](const Tensor& order) {
    return select(layer(embedding(words, order)), 1, -1);
  };
  const Tensor before = last_word(token_ids({{0, 1, 2}}));
  expect_equal(last_word(token_ids({{1, 0, 2}})), before,
               "Swapping the first two of three words leaves the last word's result as it was.");

  const Tensor x = 2 * randn({2, 3, 4});
  const Tensor mixed = attention(split_heads(layer.query_projection(x), 2),
                                 split_heads(layer.key_projection(x), 2), split_heads(x, 2));
  expect_equal(layer(x), merge_heads(mixed),
               "Each of the two heads attends with its own half of every word's vector.");
  return solved("The shapes were right all along, which is why nothing complained.");
}
