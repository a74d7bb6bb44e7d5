// Checking only the gradient of sum(output) would be quicker, but it proves little: a softmax
// always sums to 1, so a rule that returned zeros would pass.
#include "autograd/inspect/gradcheck.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "autograd/autograd.hpp"

namespace gradus {
namespace {

using Numbers = std::vector<double>;

constexpr double nudge = 1e-6;  // it grows with numbers above 1

// The Jacobian of one input, found in two ways. Entry [output · inputs + input] is one derivative.
struct Jacobians {
  Numbers backward;
  Numbers nudging;
  Numbers jump;               // the slope just right of the input, minus the slope just left of it
  bool ignores_grad = false;  // backward gives something even when nothing comes in
};

struct Tolerance {
  double absolute;
  double relative = 1e-5;

  bool accepts(double value, double expected) const {
    return std::abs(value - expected) <= absolute + relative * std::abs(expected) &&
           std::isfinite(expected);
  }
  bool accepts(const Numbers& values, const Numbers& expected, double factor = 1) const {
    return std::equal(values.begin(), values.end(), expected.begin(),
                      [&](double value, double one) { return accepts(value, factor * one); });
  }
};

double largest_size(const Numbers& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

bool all_finite(const Numbers& values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}

// One backward pass for each output number gives one row of every input's Jacobian.
void fill_by_backward(const Tensor& output, const std::vector<Tensor>& inputs,
                      std::vector<Jacobians>& all) {
  constexpr double incoming = -2;  // not 1, which would hide a rule that forgets to use it
  const Tensor flat = reshape(output, {output.numel()});
  for (Index row = 0; row < output.numel(); ++row) {
    const auto grads = gradients(select(flat, 0, row) * incoming, inputs, {.retain_graph = true});
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Numbers values = grads[i].values();
      std::transform(values.begin(), values.end(),
                     all[i].backward.begin() + row * inputs[i].numel(),
                     [](double value) { return value / incoming + 0.0; });
    }
  }
  const auto grads = gradients(sum(output) * 0, inputs, {.retain_graph = true});
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    all[i].ignores_grad = largest_size(grads[i].values()) > 0;
  }
}

// Two forward passes for each input number give one column: (f(x + h) − f(x − h)) / 2h.
void fill_by_nudging(const std::function<Tensor()>& function, const Numbers& middle,
                     const Tensor& input, Jacobians& jacobians) {
  const Numbers start = input.values();
  const auto output_with = [&](std::size_t column, double value) {
    const Shape position = position_of(static_cast<Index>(column), input.shape());
    input.set(position, value);
    Numbers output;
    try {
      output = function().values();
    } catch (...) {
      input.set(position, start[column]);
      throw;
    }
    input.set(position, start[column]);
    if (output.size() != middle.size()) fail("gradcheck", "the output's size changes between runs");
    return output;
  };
  for (std::size_t column = 0; column < start.size(); ++column) {
    const double h = nudge * std::max(1.0, std::abs(start[column]));
    const Numbers right = output_with(column, start[column] + h);
    const Numbers left = output_with(column, start[column] - h);
    for (std::size_t row = 0; row < middle.size(); ++row) {
      if (right[row] == left[row] && left[row] == middle[row]) continue;  // even at infinity
      jacobians.nudging[row * start.size() + column] = (right[row] - left[row]) / (2 * h);
      jacobians.jump[row * start.size() + column] = (right[row] - 2 * middle[row] + left[row]) / h;
    }
  }
}

// Each common mistake leaves its own pattern in the Jacobian.
std::string diagnose(const Jacobians& jacobians, const Tolerance& tolerance) {
  Numbers backward = jacobians.backward;
  Numbers nudging = jacobians.nudging;
  if (!all_finite(nudging)) return "the function is not finite near this input; try other numbers";
  if (!all_finite(backward)) return "a rule gives NaN or infinity, perhaps from 0/0 or 0·inf";
  if (jacobians.ignores_grad) return "a rule ignores `grad`; the chain rule multiplies by it";

  int nonzero = 0;
  int missing = 0;
  int invented = 0;
  bool all_at_corners = true;
  double overlap = 0;
  double length = 0;
  for (std::size_t i = 0; i < backward.size(); ++i) {
    const bool matters = !tolerance.accepts(nudging[i], 0);
    nonzero += matters;
    missing += matters && backward[i] == 0;
    invented += !matters && !tolerance.accepts(backward[i], 0);
    overlap += backward[i] * nudging[i];
    length += nudging[i] * nudging[i];
    if (!tolerance.accepts(backward[i], nudging[i])) {
      all_at_corners &= std::abs(backward[i] - nudging[i]) <= std::abs(jacobians.jump[i]);
    }
  }
  if (all_at_corners) {
    return "the input is on a corner or a jump, as 0 is for relu, where there is no derivative; "
           "try other numbers";
  }
  if (largest_size(backward) == 0) {
    return "no gradient arrives: look for detach(), NoGrad, item(), or an input without a rule";
  }
  if (tolerance.accepts(backward, nudging, -1)) return "a sign: backward gives minus the gradient";
  const double factor = overlap / length;  // the one that fits best
  if (nonzero > 1 && tolerance.accepts(backward, nudging, factor)) {
    return fmt::format("a constant factor: backward gives {:.4g} times the gradient", factor);
  }
  std::sort(backward.begin(), backward.end());
  std::sort(nudging.begin(), nudging.end());
  if (tolerance.accepts(backward, nudging)) {
    return "a transpose: backward gives the right numbers in the wrong places";
  }
  if (missing > 0 && invented == 0) {
    return "a missing sum: an input number moves several outputs, but backward counts only some";
  }
  return "the formula itself: derive the rule again, and check one op at a time";
}

// Adds one input's part to the result.
void judge(const std::string& name, const Shape& input, const Shape& output,
           const Jacobians& jacobians, const Tolerance& tolerance, GradcheckResult& result) {
  Index wrong = 0;
  Index worst = 0;
  double worst_error = 0;
  for (Index i = 0; i < std::ssize(jacobians.backward); ++i) {
    double error = std::abs(jacobians.backward[i] - jacobians.nudging[i]);
    if (std::isnan(error)) error = INFINITY;
    result.largest_error = std::max(result.largest_error, error);
    if (tolerance.accepts(jacobians.backward[i], jacobians.nudging[i])) continue;
    ++wrong;
    if (error > worst_error) worst = i;
    worst_error = std::max(worst_error, error);
  }
  if (wrong == 0) return;
  result.passed = false;
  result.report += fmt::format("\n  {} {}: {} of {} derivatives are wrong", name, input, wrong,
                               jacobians.backward.size());
  if (!jacobians.ignores_grad) {  // or backward's number would depend on the gradient that we sent
    result.report += fmt::format(
        "\n    worst:    d output{} / d input{} is {:.6g} by nudging, but {:.6g} by backward",
        position_of(worst / input.count(), output), position_of(worst % input.count(), input),
        jacobians.nudging[worst], jacobians.backward[worst]);
  }
  result.report += "\n    probably: " + diagnose(jacobians, tolerance);
}

void check_float64(const std::string& what, const Tensor& x) {
  check_defined("gradcheck", x);
  if (x.dtype() != float64) {
    fail("gradcheck", fmt::format("{} is {}, but tiny nudges need float64", what, describe(x)),
         "convert a module with model.to(float64), and keep the function in float64 throughout");
  }
}

}  // namespace

Tensor gradcheck_copy(const Tensor& x) {
  check_defined("gradcheck", x);
  if (x.dtype() == int32) return x;
  return tensor(x.values(), x.shape(), float64).named(x.name()).requires_grad();
}

GradcheckResult gradcheck(const std::function<Tensor()>& function,
                          const std::vector<Tensor>& parameters, Caller) {
  std::vector<Tensor> inputs;
  std::vector<std::string> names;
  Index numbers = 0;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Tensor& x = parameters[i];
    if (!x.needs_grad()) continue;  // ids, or a frozen parameter
    check_float64("a parameter", x);
    inputs.push_back(x);
    names.push_back(x.name().empty() ? fmt::format("input {}", i + 1) : x.name());
    numbers += x.numel();
  }
  if (inputs.empty()) fail("gradcheck", "no input needs a gradient, so there is nothing to check");

  const auto repeatable = [&] {
    const Temporarily same_numbers(context.random, context.random);
    const Temporarily same_dropout(context.dropout_keys, context.dropout_keys);
    return function();
  };
  const Temporarily recording(context.grad_enabled, true);
  const Tensor output = repeatable();
  check_float64("the function's result", output);
  constexpr Index most_derivatives = 20'000'000;
  const Index derivatives = Shape{numbers, output.numel()}.count();
  if (derivatives > most_derivatives) {
    fail("gradcheck",
         fmt::format("{} inputs by {} outputs is past the limit of {} derivatives", numbers,
                     output.numel(), most_derivatives),
         "a wrong rule shows on small tensors too");
  }

  std::vector<Jacobians> all;
  for (const Tensor& input : inputs) {
    const Numbers nothing(input.numel() * output.numel());
    all.push_back({nothing, nothing, nothing});
  }
  if (output.needs_grad()) fill_by_backward(output, inputs, all);

  // Dividing by the nudge magnifies the rounding in the output, so large outputs get more room.
  const Numbers middle = output.values();
  const double size = largest_size(where(abs(output) < INFINITY, output, 0).values());
  const double rounding = 4 * std::numeric_limits<double>::epsilon() * size / nudge;
  const Tolerance tolerance{.absolute = 1e-7 + rounding};

  GradcheckResult result;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    fill_by_nudging(repeatable, middle, inputs[i], all[i]);
    judge(names[i], inputs[i].shape(), output.shape(), all[i], tolerance, result);
  }
  result.report = result.passed
                      ? fmt::format("gradcheck passed: {} derivatives agree within {:.1e}",
                                    derivatives, result.largest_error)
                      : "gradcheck failed:" + result.report;
  return result;
}

}  // namespace gradus
