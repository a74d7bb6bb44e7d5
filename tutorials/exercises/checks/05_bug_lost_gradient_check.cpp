#include "../05_bug_lost_gradient.cpp"

int main() {
  const Tensor w = tensor({3, 4}).requires_grad().named("w");
  const Tensor goal = tensor({2, 0}).named("goal");
  const Tensor loss = direction_loss(w, goal);
  expect_equal(loss, tensor(0.8), "The loss for w = [3, 4] and the goal [2, 0] is right.");
  expect_equal(sum(gradients(loss, {w})[0] * w), tensor(0),
               "According to backward(), stretching w changes the loss at a rate of 0.");
  expect_gradients(gradcheck(direction_loss, w, goal));
  return solved("Whatever leaves the tensors, as a double or through detach(), leaves the graph.");
}
