// Every check, on every row of op_table.cpp. A failure prints the op, the seed and the layouts.
#include "tests/autograd/op_table.hpp"

using namespace gradus;

namespace {

struct Trial {
  const OpCase& row;
  Draw draw;
  Call call;
  std::vector<Plain> numbers;  // the inputs

  std::vector<Tensor> packed_inputs() const {
    std::vector<Tensor> inputs;
    for (const Plain& x : numbers) inputs.push_back(x.tensor().requires_grad());
    return inputs;
  }
};

void for_each_trial(Size size, int trials, const std::function<void(Trial&)>& check) {
  int seed = 0;
  for (const OpCase& row : op_table()) {
    for (int i = 0; i < trials; ++i, ++seed) {
      Trial trial{row, {Random(seed), size}};
      trial.call = row.draw(trial.draw);
      std::string shapes;
      for (const Shape& shape : trial.call.shapes) {
        trial.numbers.push_back(spread(shape, trial.draw, trial.call.lowest_input));
        shapes += to_string(shape);
      }
      CAPTURE(row.name, seed, shapes);
      check(trial);
    }
  }
}

// Makes the numbers the same along some axes, so that scattered() may give those a stride of 0.
Plain with_repeats(const Plain& x, Draw& draw) {
  const Plain part = tabulate(draw.part_of(x.shape), [&](const Shape& at) {
    Shape position = x.shape.axes(0, x.shape.rank() - at.rank());
    for (int axis = 0; axis < position.rank(); ++axis) position[axis] = 0;
    return x.values.empty() ? 0 : x[join(position, at)];
  });
  return tabulate(x.shape, [&](const Shape& at) { return part[at]; });
}

struct Results {
  Tensor output;
  std::vector<Tensor> grads;
};

// The output by plain loops, and the gradients in the simplest setting: float64 without gaps.
Results expected_of(const Trial& trial, const Plain& expected, const Plain& incoming) {
  const std::vector<Tensor> inputs = trial.packed_inputs();
  if (trial.row.order == 0) return {expected.tensor(), {}};
  return {expected.tensor(), pull_back(trial.call.op(inputs), incoming.tensor(), inputs)};
}

// Runs the op on scattered inputs. The first has the dtype `first`, and the others `rest`.
void check_scattered(Trial& trial, const Plain& incoming, const Results& expected, DType first,
                     DType rest) {
  std::vector<Tensor> inputs;
  std::string layouts;
  for (const Plain& x : trial.numbers) {
    inputs.push_back(scattered(x, inputs.empty() ? first : rest, trial.draw).requires_grad());
    layouts += fmt::format("{} with strides {}; ", inputs.back().dtype(), inputs.back().strides());
  }
  CAPTURE(layouts);
  const double rounding = first == float32 || rest == float32 ? 2e-5 : 1e-12;
  const double tolerance = rounding * (trial.draw.size == Size::large ? 100 : 1);

  const Tensor output = trial.call.op(inputs);
  REQUIRE(distance(output, expected.output) <= tolerance);
  REQUIRE(output.needs_grad() == (trial.row.order > 0));
  if (trial.row.order == 0) return;
  REQUIRE(output.dtype() == (first == rest || inputs.size() == 1 ? first : float64));

  const Tensor arriving = scattered(incoming, output.dtype(), trial.draw);
  const std::vector<Tensor> grads = pull_back(output, arriving, inputs);
  CAPTURE(to_string(arriving.strides()));
  REQUIRE(distance(grads, expected.grads) <= tolerance);
  REQUIRE(arriving.values() == incoming.values);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    REQUIRE(grads[i].dtype() == inputs[i].dtype());
    REQUIRE(inputs[i].values() == trial.numbers[i].values);
  }
}

// The Jacobian of a large op is too large to write out, so this nudges all inputs at once, in one
// random direction. A single wrong derivative still moves the answer by far more than rounding.
void check_one_direction(Trial& trial, const Plain& incoming, const std::vector<Tensor>& grads) {
  constexpr double step = 1e-7;
  std::vector<Tensor> ahead;
  std::vector<Tensor> behind;
  double by_backward = 0;
  for (std::size_t i = 0; i < grads.size(); ++i) {
    const Tensor x = trial.numbers[i].tensor();
    const Tensor direction = spread(x.shape(), trial.draw, -1, 1).tensor();
    ahead.push_back(x + step * direction);
    behind.push_back(x - step * direction);
    by_backward += sum(grads[i] * direction).item();
  }
  const Tensor change = trial.call.op(ahead) - trial.call.op(behind);
  const double by_nudging = sum(change * incoming.tensor()).item() / (2 * step);
  REQUIRE(by_backward == Approx(by_nudging).epsilon(1e-6).margin(1e-4));
}

}  // namespace

TEST_CASE("every op passes gradcheck") {
  for_each_trial(Size::tiny, 4, [](Trial& trial) {
    if (trial.row.order == 0) return;
    const std::vector<Tensor> inputs = trial.packed_inputs();
    REQUIRE_THAT(gradcheck([&] { return trial.call.op(inputs); }, inputs).report,
                 StartsWith("gradcheck passed"));
  });
}

TEST_CASE("every op's gradient passes gradcheck too, or says that it has no gradient") {
  for_each_trial(Size::tiny, 2, [](Trial& trial) {
    if (trial.row.order == 0) return;
    const std::vector<Tensor> inputs = trial.packed_inputs();
    const Tensor weights = spread(trial.call.op(inputs).shape(), trial.draw).tensor();
    const auto all_gradients = [&] {
      const Tensor loss = sum(trial.call.op(inputs) * weights);
      std::vector<Tensor> grads = gradients(loss, inputs, {.create_graph = true});
      for (Tensor& grad : grads) grad = reshape(grad, {grad.numel()});
      return concatenate(grads);
    };
    std::vector<Tensor> nudged = inputs;
    nudged.push_back(weights.requires_grad());
    if (trial.row.order == 2) {
      REQUIRE_THAT(gradcheck(all_gradients, nudged).report, StartsWith("gradcheck passed"));
    } else {
      REQUIRE_THROWS_WITH(all_gradients(), ContainsSubstring("no higher-order gradients") &&
                                               ContainsSubstring(trial.row.name));
    }
  });
}

TEST_CASE("every op agrees with plain loops, whatever the shapes, strides and dtypes") {
  for_each_trial(Size::awkward, 24, [](Trial& trial) {
    for (Plain& x : trial.numbers) x = trial.draw.integer(4) == 0 ? with_repeats(x, trial.draw) : x;
    const Plain output = trial.call.expected(trial.numbers);
    const Plain incoming = with_repeats(spread(output.shape, trial.draw), trial.draw);
    const Results expected = expected_of(trial, output, incoming);
    check_scattered(trial, incoming, expected, float64, float64);
    check_scattered(trial, incoming, expected, float32, float32);
    const bool wide_first = trial.draw.coin();
    check_scattered(trial, incoming, expected, wide_first ? float64 : float32,
                    wide_first ? float32 : float64);
  });
}

TEST_CASE("every op stays right when it is large enough for blocks and threads", "[slow]") {
  for_each_trial(Size::large, 2, [](Trial& trial) {
    const Threads one(1);
    const Plain output = trial.call.expected(trial.numbers);
    const Plain incoming = spread(output.shape, trial.draw);
    const Results expected = expected_of(trial, output, incoming);
    if (trial.row.order > 0) check_one_direction(trial, incoming, expected.grads);
    check_scattered(trial, incoming, expected, float32, float32);
    const Threads two(2);
    check_scattered(trial, incoming, expected, float32, float32);
    check_scattered(trial, incoming, expected, float64, float64);
  });
}
