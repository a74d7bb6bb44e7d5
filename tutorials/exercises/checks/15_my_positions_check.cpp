#include "../15_my_positions.cpp"

int main() {
  const auto waves = [](const Tensor& angles) {
    return where(tensor({1, 0, 1, 0}), sin(angles), cos(angles));
  };
  const Tensor position = tensor({{0}, {1}, {2}});
  const Tensor speeds = tensor({1, 1, 0.01, 0.01});
  expect_equal(my_positions(3, 4), waves(position * speeds),
               "Three positions at d_model 4 are right.",
               {{waves(position),
                 "Every column turns at the same speed. In C++, 2 / 4 is 0: make one side of the "
                 "division a double."},
                {waves(position * tensor({1, 0.1, 0.01, 0.001})),
                 "A cosine must have the same angle as the sine before it."},
                {waves(position / speeds), "Later columns should turn more slowly, not faster."},
                {waves((position + 1) * speeds), "Positions count from 0."}});
  expect_equal(my_positions(50, 7), sinusoidal_positions(50, 7), "So are 50 at d_model 7.");
  return solved("The library's is in transformer/positions.cpp.");
}
