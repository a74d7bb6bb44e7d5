#include "../07_bug_swinging.cpp"

int main() {
  const Tensor x = tensor({-1, -1, 1, 1});
  const std::vector<double> losses = fit_line(x, 3 * x + 2, 60, 0.05);
  lesson::draw(plot({{"loss", losses}}, {.x_label = "step", .height = 8}));
  expect(std::is_sorted(losses.rbegin(), losses.rend()), "The loss falls at every step.",
         "At a rate this small, a step against the gradient cannot go uphill.");
  // On these points each step takes a tenth off both errors, so the loss shrinks to 0.9² of itself.
  expect_equal(tensor(losses.at(10)), tensor(13 * std::pow(0.81, 10)),
               "After ten steps the loss is that of plain descent at the rate that was asked for.");
  return solved("With an optimizer, optimizer.zero_grad() does this for every parameter.");
}
