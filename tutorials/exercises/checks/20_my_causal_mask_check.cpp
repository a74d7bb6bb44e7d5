#include "../20_my_causal_mask.cpp"

int main() {
  for (const Index length : {3, 1, 6}) {
    const Tensor right = Mask::causal(length).grid();
    expect_equal(
        my_causal_mask(length).grid(), right,
        fmt::format("The grid for length {} is right.", length),
        {{1 - right, "You have marked what is hidden. 1 means that the query may attend."},
         {transpose(right), "Your queries see the future instead of the past. A row is a query."},
         {right - eye(length),
          "A token may attend to itself: it is the next one that it must guess."}});
  }
  return solved("The library's is Mask::grid(), in transformer/mask.cpp.");
}
