#include "../18_my_layer_norm.cpp"

int main() {
  const auto plain = [](const Tensor& x) { return my_layer_norm(x, ones({4}), zeros({4})); };
  const auto right = [](const Tensor& x) { return layer_norm(x, ones({4}), zeros({4})); };
  const OpsUsed ops;
  const Tensor x = tensor({{2, 0, 0, 0}, {1, 3, 5, 9}}).named("x");
  const Tensor yours = plain(x);
  ops.expect_none_of({"layer_norm"});
  expect_equal(
      yours, right(x), "[[2, 0, 0, 0], [1, 3, 5, 9]] is normalised row by row.",
      {{right(x) * std::sqrt(0.75), "Your variance divides by n − 1. Here it is a plain mean."},
       {right(x) / sqrt(variance(x, -1, true)),
        "You divide by the variance, not by its square root."},
       {(x - mean(x)) / sqrt(variance(x)), "Each row needs a mean and a variance of its own."}});
  const Tensor flat = tensor({{7, 7, 7, 7}, {0.002, 0, 0, 0}});
  expect_equal(plain(flat), right(flat), "So are rows whose numbers are equal, or nearly so.",
               {{(flat - mean(flat, -1, true)) / (sqrt(variance(flat, -1, true)) + 1e-5),
                 "epsilon goes inside the square root."}});
  const Tensor far = tensor({{30000, 30002, 30004, 30006}});
  expect_equal(plain(far), right(far),
               "So is [30000, 30002, 30004, 30006], whose squares are too long for a float32.");
  const Tensor batch = randn({2, 3, 4});
  const Tensor gain = tensor({1, 2, 3, 4}).named("gain");
  const Tensor bias = tensor({5, 6, 7, 8}).named("bias");
  expect_equal(my_layer_norm(batch, gain, bias), right(batch) * gain + bias,
               "It works on a batch, with a gain and a bias.",
               {{right(batch), "The gain and the bias are never used."},
                {(right(batch) + bias) * gain, "The gain comes first, and then the bias."}});
  expect_gradients(gradcheck(my_layer_norm, x, gain, bias));
  return solved("The library's has one rule for the whole formula, derived in docs/gradients.md.");
}
