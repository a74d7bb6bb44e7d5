#include "nn/schedules.hpp"

#include <cmath>
#include <numbers>

#include "autograd/error.hpp"

namespace gradus {
namespace {

double ratio(Index a, Index b) { return static_cast<double>(a) / static_cast<double>(b); }

// A straight rise to `peak`, and from then on after(step).
Schedule with_warmup(double peak, Index warmup_steps, const Schedule& after) {
  if (warmup_steps < 0) fail("schedule", fmt::format("cannot warm up for {} steps", warmup_steps));
  return [=](Index step) {
    return step < warmup_steps ? peak * ratio(step + 1, warmup_steps) : after(step);
  };
}

// From 0 at the end of the warm-up to 1 at the end of training.
double progress(Index step, Index warmup_steps, Index steps) {
  return step >= steps ? 1 : ratio(step - warmup_steps, steps - warmup_steps);
}

}  // namespace

Schedule constant_schedule(double rate, Index warmup_steps) {
  return with_warmup(rate, warmup_steps, [=](Index) { return rate; });
}

Schedule linear_schedule(double peak, Index warmup_steps, Index steps) {
  return with_warmup(peak, warmup_steps,
                     [=](Index step) { return peak * (1 - progress(step, warmup_steps, steps)); });
}

Schedule cosine_schedule(double peak, Index warmup_steps, Index steps, double final_rate) {
  return with_warmup(peak, warmup_steps, [=](Index step) {
    const double height =
        (1 + std::cos(std::numbers::pi * progress(step, warmup_steps, steps))) / 2;
    return final_rate + (peak - final_rate) * height;
  });
}

Schedule paper_schedule(Index d_model, Index warmup_steps) {
  const auto rate = [=](Index step) { return std::sqrt(ratio(1, d_model * (step + 1))); };
  return with_warmup(rate(warmup_steps - 1), warmup_steps, rate);
}

}  // namespace gradus
