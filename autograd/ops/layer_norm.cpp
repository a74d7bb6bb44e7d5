#include "autograd/ops/layer_norm.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {

// The three gradients share their work, so one rule returns them all.
Tensor layer_norm(const Tensor& x, const Tensor& gain, const Tensor& bias, double epsilon, Caller) {
  check_numbers("layer_norm", x);
  check_numbers("layer_norm", gain);
  check_numbers("layer_norm", bias);
  const Shape row{x.shape()[check_axis("layer_norm", x, -1)]};
  if (gain.shape() != row || bias.shape() != row) {
    fail("layer_norm", fmt::format("{} needs a gain and a bias of {}, but got {} and {}", x.shape(),
                                   row, gain.shape(), bias.shape()));
  }
  if (!(epsilon >= 0)) fail("layer_norm", fmt::format("epsilon cannot be {}", epsilon));

  const kernels::Normalized result =
      kernels::layer_norm(x.array(), gain.array(), bias.array(), epsilon);
  const auto rule = [x, gain, statistics = result.statistics](const Tensor& grad) {
    first_order_only("write it out as (x - mean) / sqrt(variance + epsilon) * gain + bias");
    const kernels::NormGradients grads =
        kernels::layer_norm_backward(grad.array(), x.array(), gain.array(), statistics);
    return std::vector{Tensor(grads.x), Tensor(grads.gain), Tensor(grads.bias)};
  };
  return record_jointly("layer_norm", result.output, {x, gain, bias}, rule);
}

}  // namespace gradus
