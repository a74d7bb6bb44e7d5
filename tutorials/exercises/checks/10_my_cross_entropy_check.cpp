#include "../10_my_cross_entropy.cpp"

int main() {
  const OpsUsed ops;
  const Tensor logits = tensor({{2, 0, 1}, {0, 3, 1}}).named("logits");
  const Tensor labels = token_ids({0, 2});
  const Tensor yours = my_cross_entropy(logits, labels);
  ops.expect_none_of({"cross_entropy", "softmax", "log_softmax"});
  const Tensor loss = cross_entropy(logits, labels);
  expect_equal(yours, loss,
               "The loss for the logits [[2, 0, 1], [0, 3, 1]] and labels [0, 2] is right.",
               {{-loss, "The sign: the log of a probability is negative, and a loss is positive."},
                {2 * loss, "You add up the examples' losses instead of taking their mean."},
                {loss / 3, "Your mean counts every class, but an example has only one label."}});
  expect_equal(my_cross_entropy(tensor({{1000, 0}}), token_ids({1})), tensor(1000),
               "The logits [[1000, 0]] with the label 1 cost 1000.",
               {{tensor(INFINITY),
                 "Either exp() overflowed, or you took the log of a probability that had been "
                 "rounded to 0."}});
  const Tensor batch = randn({2, 3, 4}) + tensor({{500}, {0}, {-500}});
  const Tensor answers = randint(4, {2, 3});
  expect_equal(my_cross_entropy(batch, answers), cross_entropy(batch, answers),
               "It works for logits [2, 3, 4] whose rows lie near 500, 0 and -500.");
  expect_gradients(gradcheck(my_cross_entropy, logits, labels));
  return solved("docs/gradients.md shows why its gradient is a subtraction.");
}
