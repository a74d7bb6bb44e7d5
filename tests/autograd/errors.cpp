// An error names the op, the offending shapes or values, and the line that asked for it.
#include "tests/autograd/helpers.hpp"

using namespace gradus;

TEST_CASE("a shape error reads as a lesson") {
  const Tensor a = ones({4, 12, 64});
  const std::string expected = fmt::format(
      "matmul: cannot multiply [4, 12, 64] by [32, 64]: 64 columns meet 32 rows\n"
      "  from errors.cpp:{}\n"
      "  hint: did you mean transpose(b)?",
      __LINE__ + 1);
  CHECK_THROWS_WITH(matmul(a, ones({32, 64})), expected);
}

TEST_CASE("every op refuses bad arguments in its own name, at your line") {
  const Tensor x = ones({2, 3});
  const Tensor y = ones({4});
  const Tensor ids = token_ids({2, 10});
  refuses([&] { x + y; }, "add: the shapes [2, 3] and [4] do not broadcast");
  refuses([&] { x - y; }, "subtract: the shapes [2, 3] and [4]");
  refuses([&] { x / y; }, "divide: the shapes [2, 3] and [4]");
  refuses([&] { 2 * ids; }, "multiply: needs float32 or float64 numbers");
  refuses([&] { -ids; }, "negate: needs float32");
  refuses([&] { return x > y; }, "greater: the shapes [2, 3] and [4]");
  refuses([&] { where(y, x, 0); }, "where: the shapes [4] and [2, 3]");
  refuses([&] { x* Tensor(); }, "multiply: this Tensor is undefined");
  refuses([&] { exp(Tensor()); }, "exp: this Tensor is undefined");
  refuses([&] { gelu_tanh(ids); }, "gelu_tanh: needs float32");
  refuses([&] { clamp(x, 2, 1); }, "clamp: there is no number from 2 up to 1");
  refuses([&] { matmul(tensor(1), x); }, "matmul: cannot multiply [] by [2, 3]");
  refuses([&] { matmul(ones({2, 1, 1}), ones({3, 1, 1})); }, "matmul: cannot multiply [2, 1, 1]");
  refuses([&] { linear(x, x, y); }, "linear: cannot multiply [2, 3] by [2, 3]");
  refuses([&] { linear(x, transpose(x), y); }, "linear: needs a weight [in, out] and a bias");
  refuses([&] { sum(x, 2); }, "sum: a tensor of shape [2, 3] has no axis 2");
  refuses([&] { mean(x, {1, -1}); }, "mean: axis -1 of [2, 3] is named twice");
  refuses([&] { variance(x, -3); }, "variance: a tensor of shape [2, 3] has no axis -3");
  refuses([&] { min(ones({0})); }, "min: an axis of [0] is empty");
  refuses([&] { argmax(ones({2, 0}), 1); }, "argmax: an axis of [2, 0] is empty");
  refuses([&] { sum_to_size(x, {4}); }, "sum_to_size: [2, 3] is not a broadcast of [4]");
  refuses([&] { softmax(x, 5); }, "softmax: a tensor of shape [2, 3] has no axis 5");
  refuses([&] { reshape(x, {4, -1}); }, "reshape: cannot arrange the 6 elements of [2, 3]");
  refuses([&] { reshape(x, {-1, -1}); }, "reshape: cannot arrange");
  refuses([&] { reshape(x, {-2, -3}); }, "reshape: cannot arrange");
  refuses([&] { transpose(y); }, "transpose: a tensor of shape [4] has no axis -2");
  refuses([&] { permute(x, {0, 0}); }, "permute: [0, 0] does not name each axis of [2, 3] once");
  refuses([&] { slice(x, 1, 2, 4); }, "slice: axis 1 of [2, 3] has no range from 2 up to 4");
  refuses([&] { slice(x, 1, 0, 3, 0); }, "slice: the step must be at least 1");
  refuses([&] { select(x, 0, 2); }, "select: axis 0 of [2, 3] has no position 2");
  refuses([&] { squeeze(x, 0); }, "squeeze: axis 0 of [2, 3] does not have size 1");
  refuses([&] { unsqueeze(x, 3); }, "unsqueeze: cannot add an axis 3");
  refuses([&] { expand(x, {4, 3}); }, "expand: cannot broadcast [2, 3] to [4, 3]");
  refuses([&] { concatenate({x, y}); }, "concatenate: cannot join float32 [2, 3] and float32 [4]");
  refuses([&] { concatenate({}); }, "concatenate: there are no tensors");
  refuses([&] { stack({x, y}); }, "stack: the shapes [2, 3] and [4] differ");
  refuses([&] { stack({x, x}, 3); }, "stack: cannot add an axis 3");
  refuses([&] { split(x, 0); }, "split: the size of a part must be at least 1");
  refuses([&] { embedding(x, y); }, "embedding: needs int32 ids, but got float32 [4]");
  refuses([&] { embedding(ones({10, 3}), ids); },
          "embedding: the id 10 at position [1] is outside the range 0 to 9");
  refuses([&] { gather(x, 1, token_ids({{-1}})); }, "gather: the id -1 at position [0, 0]");
  refuses([&] { gather(x, 1, token_ids({0})); }, "gather: an index [1] does not fit [2, 3]");
  refuses([&] { layer_norm(x, y, y); }, "layer_norm: [2, 3] needs a gain and a bias of [3]");
  refuses([&] { dropout(x, 1); }, "dropout: the rate must be at least 0 and below 1, not 1");
  refuses([&] { cross_entropy(x, x); }, "cross_entropy: logits [2, 3] need labels [2]");
  refuses([&] { cross_entropy(x, ids); }, "cross_entropy: the id 10 at position [1]");
  refuses([&] { gradcheck([](auto a) { return a; }, ids); }, "gradcheck: no input needs");
}

TEST_CASE("making, reading and writing a tensor refuse bad arguments too") {
  const Tensor x = ones({2, 3});
  const Tensor ids = token_ids({1, 2});
  refuses([] { tensor({{1, 2}, {3}}); }, "tensor: cannot line up rows of shapes [2] and [1]");
  refuses([] { tensor({1, 2, 3}, {2, 2}); }, "tensor: 3 values do not fill the shape [2, 2]");
  refuses([] { token_ids({1.5}); }, "tensor: 1.5 is not a whole number");
  refuses([] { zeros({2, -1}); }, "tensor: the shape [2, -1] has a negative size");
  refuses([] { zeros({1 << 20, 1 << 20}); }, "tensor: [1048576, 1048576] is past the limit");
  refuses([] { zeros({1 << 30, 1 << 30, 1 << 30}); }, "shape: [1073741824, ");
  refuses([] { randint(0, {1}); }, "random: there is no integer");
  refuses([&] { x.item(); }, "item: float32 [2, 3] holds 6 numbers");
  refuses([&] { x.at({2, 0}); }, "at: a tensor of shape [2, 3] has no position [2, 0]");
  refuses([&] { x.set({1}, 0); }, "set: a tensor of shape [2, 3] has no position [1]");
  refuses([&] { x.assign(ones({4})); }, "assign: cannot put float32 [4] into float32 [2, 3]");
  refuses([&] { expand(x, {2, 2, 3}).assign(x); }, "write: float32 [2, 2, 3] is an expanded view");
  refuses([&] { ids.requires_grad(); }, "requires_grad: needs float32");
  refuses([&] { x.grad(); }, "grad: no gradient is tracked for float32 [2, 3]");
  refuses([&] { sum(x).backward(); }, "backward: the loss does not depend on any tensor");
  refuses([&] { x.requires_grad().backward(); }, "backward: the loss must be one number");
  refuses([&] { gradients(sum(x), {ids}); }, "gradients: no gradient is tracked");
}

TEST_CASE("an error in backward points at the forward line") {
  const Tensor w = ones({3}).requires_grad();
  const auto bad_rule = [](const Tensor&) { return ones({2}); };
  const auto no_gradients = [](const Tensor&) { return std::vector<Tensor>(); };
  const int line = __LINE__;
  const Tensor from_operator = sum(w * w);
  const Tensor from_inside_an_op = variance(w);
  const Tensor from_your_op = record("mine", w.array(), {w, bad_rule});
  const Tensor from_your_joint_op = record_jointly("joint", w.array(), {w}, no_gradients);

  refuses([&] { sum(from_your_op).backward(); }, "backward: the rule returned float32 [2]",
          line + 3);
  refuses([&] { sum(from_your_joint_op).backward(); }, "backward: the rule returned 0", line + 4);
  w.set({0}, 2);
  refuses([&] { from_operator.backward(); }, "backward: input 1 of multiply", line + 1);
  refuses([&] { from_inside_an_op.backward(); }, "backward: input 1 of subtract", line + 2);
}

TEST_CASE("an error leaves the engine as it was") {
  const Tensor w = tensor(3).requires_grad();
  const Tensor loss = w * w;
  loss.backward();
  CHECK_THROWS(loss.backward());
  CHECK(current_calls.yours.file == nullptr);
  CHECK(context.backward_of == nullptr);
  CHECK(gradients(w * w, {w})[0].item() == 6);
}
