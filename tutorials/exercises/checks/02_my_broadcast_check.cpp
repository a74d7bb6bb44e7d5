#include "../02_my_broadcast.cpp"

int main() {
  const Tensor x = tensor({{1, 3}, {6, 2}});
  expect_equal(my_broadcast(x), tensor({{0.25, 0.75}, {0.75, 0.25}}),
               "Each row of [[1, 3], [6, 2]] is divided by its own sum.",
               {{x / sum(x), "You divide by the sum of the whole tensor."},
                {x / sum(x, 0), "You sum down the columns instead of along the rows."},
                {x / sum(x, 1),
                 "The sums are right, but their shape is [2]. Broadcasting reads that as a row, so "
                 "each sum divides a column."}});
  expect_equal(my_broadcast(ones({2, 1, 4})), full({2, 1, 4}, 0.25),
               "So is each row of ones({2, 1, 4}).",
               {{ones({2, 1, 4}), "Axis 1 is the last axis only in a matrix."}});
  return solved("You will need this again for softmax and for layer norm.");
}
