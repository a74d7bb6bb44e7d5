// How the trainer uses every core: each thread runs the ordinary forward and backward pass on its
// own share of the batch, and the gradients are added up in a fixed order. The threads meet once a
// step, instead of once an op.
#pragma once

#include <functional>
#include <vector>

#include "transformer/training/batch.hpp"

namespace gradus {

struct BackwardPass {
  double loss = 0;
  double gradient_norm = 0;  // as clip_grad_norm() would find it
};

// Sets the gradient of each parameter to that of the whole batch's loss, or to zeros if it is not
// used. `loss_of` gives the mean over a share's counted labels. `shares` is as in TrainingOptions,
// and `noise` seeds whatever is random in the forward pass.
BackwardPass backward_in_shares(const Batch& batch,
                                const std::function<Tensor(const Batch&)>& loss_of,
                                const std::vector<Tensor>& parameters, Index shares, Random noise);

}  // namespace gradus
