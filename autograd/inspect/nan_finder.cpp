#include "autograd/inspect/nan_finder.hpp"

#include <algorithm>
#include <cmath>

#include "autograd/checks.hpp"

namespace gradus {
namespace {

bool is_nan(const std::string& finding) { return finding.starts_with("nan"); }

bool is_parameter(const Tensor& x) { return x.needs_grad() && x.node()->is_leaf(); }

// "float32 [2, 3], from -1.5 to 80"
std::string describe_range(const Tensor& x) {
  const std::string finding = first_non_finite(x);
  if (!finding.empty()) return fmt::format("{}, which already holds {}", describe(x), finding);
  const std::vector<double> values = x.values();
  if (values.empty()) return describe(x);
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  if (*low == *high) return fmt::format("{}, equal to {:.4g}", describe(x), *low);
  return fmt::format("{}, from {:.4g} to {:.4g}", describe(x), *low, *high);
}

// The library's line, where that is not the line of yours that every error shows.
std::string library_line(const Calls& calls) {
  const bool inside = calls.latest.file != nullptr && calls.latest.file != calls.yours.file;
  return inside ? fmt::format(" ({})", calls.latest) : "";
}

std::string usual_cause(std::string_view op) {
  if (op == "log") return "log needs numbers above 0; for log(softmax(x)), use log_softmax(x)";
  if (op == "sqrt") return "sqrt needs numbers from 0 up, and its slope at 0 is infinite";
  if (op == "exp") return "exp overflows above 88 in float32: subtract the largest value first";
  if (op == "divide") return "a divisor is 0, or nearly: add a small epsilon to it";
  if (op == "pow") return "a negative number has no fractional power, and 0 no negative one";
  return "";
}

}  // namespace

std::string first_non_finite(const Tensor& x) {
  const std::vector<double> values = x.values();
  auto bad = std::find_if(values.begin(), values.end(), [](double v) { return std::isnan(v); });
  if (bad == values.end()) {
    bad = std::find_if(values.begin(), values.end(), [](double v) { return std::isinf(v); });
  }
  if (bad == values.end()) return "";
  const std::string value = std::isnan(*bad) ? "nan" : fmt::format("{}", *bad);
  if (x.rank() == 0) return value;
  return fmt::format("{} at {}", value, position_of(bad - values.begin(), x.shape()));
}

void NanFinder::after_op(std::string_view op, std::span<const Input> inputs, const Tensor& result) {
  if (context.backward_of != nullptr) return;  // a rule is judged by what it returns
  const std::string finding = first_non_finite(result);
  if (finding.empty()) return;

  bool inherited = false;
  bool expected = !is_nan(finding) && op != "cross_entropy";
  for (const Input& input : inputs) {
    if (first_non_finite(input.tensor).empty()) continue;
    inherited = true;
    expected &= !is_parameter(input.tensor);
  }
  if (inherited && expected) return;

  std::string problem = fmt::format("the result holds {}{}", finding, library_line(current_calls));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    problem += fmt::format("\n  input {} is {}", i + 1, describe_range(inputs[i].tensor));
  }
  fail(op, problem, inherited ? "" : usual_cause(op));
}

// Every gradient that a rule returned was finite, so only their sum can be at fault here.
void NanFinder::before_backward(const Node& node, const Tensor& grad) {
  if (const std::string finding = first_non_finite(grad); !finding.empty()) {
    fail(node.origin.op, fmt::format("the gradients of the result add up to {}", finding));
  }
}

void NanFinder::after_backward(const Node& node, const Tensor& grad,
                               std::span<const Tensor> input_grads) {
  for (std::size_t i = 0; i < input_grads.size(); ++i) {
    const std::string finding = input_grads[i].defined() ? first_non_finite(input_grads[i]) : "";
    if (finding.empty()) continue;
    fail(node.origin.op,
         fmt::format("the gradient of input {} holds {}{}\n  the gradient coming in is {}", i + 1,
                     finding, library_line(node.origin.calls), describe_range(grad)),
         usual_cause(node.origin.op));
  }
}

}  // namespace gradus
