// Functions of one number. `math` is the standard library in a debug build, and xsimd otherwise.
#include <numbers>

#include "autograd/kernels/map.hpp"

namespace gradus::kernels {
namespace {

constexpr Index dear = 4;  // what an exp or the like costs, in additions

// φ(x): the bell curve.
template <class Number>
[[gnu::always_inline]] inline Number normal_density(Number x) {
  return math::exp(x * x * Number(-0.5)) * Number(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
}

// Φ(x): the area under the bell curve to the left of x. For float32, formula 26.2.17 of Abramowitz
// and Stegun is within 7.5e-8 of it, as close as a float32 can tell, and three times quicker.
template <class Number>
[[gnu::always_inline]] inline Number normal_cdf(Number x) {
  if constexpr (std::is_same_v<Number, Pack<double>>) {
    return (1 + math::erf(x * Number(1 / std::numbers::sqrt2))) * Number(0.5);
  } else {
    const Number t = 1 / (1 + 0.2316419F * math::abs(x));
    const Number series =
        0.319381530F +
        t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F)));
    const Number tail = normal_density(x) * t * series;
    return choose(x < 0, tail, 1 - tail);
  }
}

// GPT-2's stand-in for Φ(x), which is sigmoid(u) with u = a·x + b·x³.
template <class Number>
[[gnu::always_inline]] inline Number tanh_cdf(Number x) {
  const Number u = x * (Number(gelu_tanh_linear) + Number(gelu_tanh_cubic) * x * x);
  return 1 / (1 + math::exp(-u));
}

// By repeated squaring, which is exact for small numbers and right for negative ones.
template <class Number>
Number whole_power(Number base, Index exponent) {
  Number result(1);
  if (exponent < 0) base = 1 / base;
  for (Index bits = std::abs(exponent); bits > 0; bits /= 2) {
    if (bits % 2 == 1) result *= base;
    base *= base;
  }
  return result;
}

}  // namespace

Array pow(const Array& x, double exponent) {
  if (exponent == 0.5) return sqrt(x);
  if (exponent == 2) return multiply(x, x);
  if (exponent == std::trunc(exponent) && std::abs(exponent) < 0x1p62) {
    const auto whole = static_cast<Index>(exponent);
    return map(new_array, [whole](auto a) { return whole_power(a, whole); }, x);
  }
  return map<dear>(new_array, [exponent](auto a) { return math::exp(math::log(a) * exponent); }, x);
}

// xsimd's exp gives ∞ a little before a float32 must, so large numbers take a detour.
Array exp(const Array& x) {
  const auto formula = []<class Number>(Number a) {
    const Number power = math::exp(choose(a > 88, a - 1, a));
    return choose(a > 88, power * Number(std::numbers::e), power);
  };
  return map<dear>(new_array, formula, x);
}

Array log(const Array& x) {
  return map<dear>(new_array, [](auto a) { return math::log(a); }, x);
}

Array sqrt(const Array& x) {
  return map(new_array, [](auto a) { return math::sqrt(a); }, x);
}

Array sin(const Array& x) {
  return map<dear>(new_array, [](auto a) { return math::sin(a); }, x);
}

Array cos(const Array& x) {
  return map<dear>(new_array, [](auto a) { return math::cos(a); }, x);
}

Array abs(const Array& x) {
  return map(new_array, [](auto a) { return math::abs(a); }, x);
}

// NaN fails both comparisons, so it passes through instead of being hidden.
Array clamp(const Array& x, double low, double high) {
  const auto formula = [low, high](auto a) {
    return choose(a < low, low, choose(a > high, high, a));
  };
  return map(new_array, formula, x);
}

Array tanh(const Array& x) {
  return map<dear>(new_array, [](auto a) { return math::tanh(a); }, x);
}

Array sigmoid(const Array& x) {
  return map<dear>(new_array, [](auto a) { return 1 / (1 + math::exp(-a)); }, x);
}

// x·Φ(x)
Array gelu(const Array& x) {
  return map<dear>(new_array, [](auto a) { return a * normal_cdf(a); }, x);
}

// grad·(Φ(x) + x·φ(x))
Array gelu_backward(const Array& grad, const Array& x) {
  const auto formula = [](auto g, auto a) { return g * (normal_cdf(a) + a * normal_density(a)); };
  return map<dear>(new_array, formula, grad, x);
}

// x·s, with s = sigmoid(u)
Array gelu_tanh(const Array& x) {
  return map<dear>(new_array, [](auto a) { return a * tanh_cdf(a); }, x);
}

// grad·(s + x·s·(1 − s)·u′)
Array gelu_tanh_backward(const Array& grad, const Array& x) {
  const auto formula = []<class Number>(Number g, Number a) {
    const Number s = tanh_cdf(a);
    const Number weight = a * s * (1 - s);
    return g *
           (s + weight * Number(gelu_tanh_linear) + weight * a * a * Number(3 * gelu_tanh_cubic));
  };
  return map<dear>(new_array, formula, grad, x);
}

}  // namespace gradus::kernels
