#include "../09_my_softmax.cpp"

int main() {
  const OpsUsed ops;
  const Tensor x = tensor({{1, 2}, {3, 5}}).named("scores");
  const Tensor yours = my_softmax(x);
  ops.expect_none_of({"softmax", "log_softmax"});
  const Tensor powers = exp(x - max(x, -1, true));
  expect_equal(yours, softmax(x), "The weights for [[1, 2], [3, 5]] are right.",
               {{softmax(x, 0), "Your columns sum to 1, instead of your rows."},
                {powers / sum(powers, 0), "You sum down the columns, instead of along the rows."},
                {powers / sum(powers), "The whole tensor sums to 1, instead of each row."},
                {exp(x) / sum(exp(x)), "The whole tensor sums to 1, instead of each row."},
                {powers / sum(powers, -1), "Each row's sum divides a column. See keepdim."},
                {exp(x) / sum(exp(x), -1), "Each row's sum divides a column. See keepdim."}});
  const Tensor large = tensor({{1000, 1001}});
  expect_equal(my_softmax(large), softmax(large), "So are those for [[1000, 1001]].",
               {{full({1, 2}, NAN), "exp(1000) overflows to inf, and inf / inf is NaN."}});
  const Tensor apart = tensor({{1000, 1001}, {-1000, -1001}});
  expect_equal(my_softmax(apart), softmax(apart), "And those for [[1000, 1001], [-1000, -1001]].",
               {{exp(apart - 1001) / sum(exp(apart - 1001), -1, true),
                 "One shift cannot suit both rows: the second became 0 / 0."}});
  const Tensor hidden = tensor({{{0, -INFINITY, 1}, {2, 0, -INFINITY}}});
  expect_equal(my_softmax(hidden), softmax(hidden),
               "It works with three axes, and gives a score of -inf no weight.");
  expect_gradients(gradcheck(my_softmax, x));
  return solved("The library's is in autograd/ops/softmax.cpp and autograd/kernels/softmax.cpp.");
}
