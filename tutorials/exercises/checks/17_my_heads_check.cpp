#include "../17_my_heads.cpp"

int main() {
  for (const Shape& shape : {Shape{1, 3, 4}, {2, 5, 12}}) {
    const Tensor x = reshape(arange(shape.count()), shape).named("x");
    const Index heads = shape[0] + 1;
    const Tensor split = split_heads(x, heads);
    expect_equal(my_split_heads(x, heads), split,
                 fmt::format("0, 1, 2, ... in the shape {} splits into {} heads.", shape, heads),
                 {{reshape(x, split.shape()),
                   "The shape is right, but reshape() keeps the numbers in order, so head 0 got "
                   "the first tokens whole."},
                  {transpose(split, 1, 2), "The heads' axis must come before the tokens'."}});
    expect_equal(
        my_merge_heads(split), x, "Merging puts every number back.",
        {{reshape(split, shape), "Each token's pieces must be side by side before you reshape."}});
    expect_gradients(
        gradcheck([&](const Tensor& t) { return my_merge_heads(my_split_heads(t, heads)); }, x));
  }
  return solved("The library's are in transformer/multi_head_attention.cpp.");
}
