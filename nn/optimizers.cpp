#include "nn/optimizers.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autograd/kernels/kernels.hpp"
#include "nn/for_each_parameter.hpp"

namespace gradus {
namespace {

void check_range(const char* name, double value, double limit = INFINITY) {
  if (!(value >= 0 && value < limit)) {
    fail("optimizer",
         fmt::format("{} must be at least 0 and below {}, not {}", name, limit, value));
  }
}

Tensor zeros_like(const Tensor& x) { return zeros(x.shape(), x.dtype()); }

}  // namespace

Optimizer::Optimizer(std::vector<Tensor> all, double learning_rate) : learning_rate(learning_rate) {
  check_range("learning_rate", learning_rate);
  for (Tensor& parameter : all) {
    check_numbers("optimizer", parameter);
    if (parameter.needs_grad() && !parameter.node()->is_leaf()) {
      fail("optimizer",
           fmt::format("{} is the result of {}, not a parameter", describe(parameter),
                       parameter.node()->origin.op),
           "call requires_grad() last, as in (randn(shape) * 0.1).requires_grad()");
    }
    const auto same = [&](const Tensor& other) { return other.is(parameter); };
    if (std::none_of(parameters.begin(), parameters.end(), same)) parameters.push_back(parameter);
  }
  if (std::none_of(all.begin(), all.end(), [](const Tensor& x) { return x.needs_grad(); })) {
    fail("optimizer", "none of the parameters needs a gradient",
         "call requires_grad() on them, and list them in the module's members()");
  }
}

void Optimizer::zero_grad() const {
  for (const Tensor& parameter : parameters) parameter.zero_grad();
}

void Optimizer::step(Caller) {
  check_range("learning_rate", learning_rate);
  for_each_parameter(parameters, [this](std::size_t i) {
    if (parameters[i].has_grad()) update(i);
  });
}

SGD::SGD(std::vector<Tensor> all, SgdOptions options, Caller)
    : Optimizer(std::move(all), options.learning_rate), momentum_(options.momentum) {
  check_range("momentum", momentum_, 1);
  if (momentum_ == 0) return;
  for (const Tensor& parameter : parameters) velocities_.push_back(zeros_like(parameter));
}

void SGD::update(std::size_t i) {
  const Tensor& weight = parameters[i];
  Tensor direction = weight.grad();
  if (momentum_ > 0) {
    direction = momentum_ * velocities_[i] + direction;
    velocities_[i].assign(direction);
  }
  weight.assign(weight - learning_rate * direction);
}

NamedTensors SGD::state() const {
  NamedTensors state;
  for (std::size_t i = 0; i < velocities_.size(); ++i) {
    state.emplace_back(fmt::format("{}.velocity", i), velocities_[i]);
  }
  return state;
}

Adam::Adam(std::vector<Tensor> all, AdamOptions options, Caller)
    : Optimizer(std::move(all), options.learning_rate), options_(options) {
  check_range("beta1", options.beta1, 1);
  check_range("beta2", options.beta2, 1);
  check_range("epsilon", options.epsilon);
  check_range("weight_decay", options.weight_decay);
  for (const Tensor& parameter : parameters) {
    histories_.push_back({zeros({}, int32), zeros_like(parameter), zeros_like(parameter)});
  }
}

// On step t, autograd/kernels/adam.cpp does this to each weight w with gradient g:
//
//   mean        = β₁·mean        + (1 − β₁)·g
//   mean_square = β₂·mean_square + (1 − β₂)·g²
//   direction   = (mean / (1 − β₁ᵗ)) / (√(mean_square / (1 − β₂ᵗ)) + ε)
//   w           = w − learning_rate·(direction + decay·w)
void Adam::update(std::size_t i) {
  const Tensor& weight = parameters[i];
  const History& history = histories_[i];
  if (weight.dtype() != history.mean.dtype() || weight.shape() != history.mean.shape()) {
    fail("optimizer", fmt::format("{} was {} when the optimizer was made", describe(weight),
                                  describe(history.mean)));
  }
  const double steps = history.steps.item() + 1;
  history.steps.set({}, steps);
  const double decay = weight.rank() >= 2 ? options_.weight_decay : 0;  // not biases and gains
  kernels::adam(weight.write(), weight.grad().array(), history.mean.write(),
                history.mean_square.write(),
                {learning_rate, options_.beta1, options_.beta2, options_.epsilon, decay, steps});
}

NamedTensors Adam::state() const {
  NamedTensors state;
  for (std::size_t i = 0; i < histories_.size(); ++i) {
    state.emplace_back(fmt::format("{}.steps", i), histories_[i].steps);
    state.emplace_back(fmt::format("{}.mean", i), histories_[i].mean);
    state.emplace_back(fmt::format("{}.mean_square", i), histories_[i].mean_square);
  }
  return state;
}

AdamW::AdamW(std::vector<Tensor> all, AdamWOptions options, Caller)
    : Adam(std::move(all), {options.learning_rate, options.beta1, options.beta2, options.epsilon,
                            options.weight_decay}) {}

double clip_grad_norm(const std::vector<Tensor>& parameters, double max_norm, Caller) {
  if (!(max_norm > 0)) fail("clip_grad_norm", fmt::format("max_norm cannot be {}", max_norm));
  std::vector<double> squares(parameters.size());
  for_each_parameter(parameters, [&](std::size_t i) {
    if (parameters[i].has_grad())
      squares[i] = kernels::sum_of_squares(parameters[i].grad().array());
  });
  const double norm = std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0));
  if (norm > max_norm && std::isfinite(norm)) {
    for_each_parameter(parameters, [&](std::size_t i) {
      if (parameters[i].has_grad())
        parameters[i].set_grad(parameters[i].grad() * (max_norm / norm));
    });
  }
  return norm;
}

}  // namespace gradus
