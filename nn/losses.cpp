#include "nn/losses.hpp"

#include "autograd/autograd.hpp"

namespace gradus {

Tensor mse_loss(const Tensor& prediction, const Tensor& target, Caller) {
  check_numbers("mse_loss", prediction);
  check_numbers("mse_loss", target);
  if (prediction.shape() != target.shape()) {
    fail("mse_loss",
         fmt::format("the prediction is {} but the target is {}", prediction.shape(),
                     target.shape()),
         "broadcasting would compare the wrong pairs; reshape one to match the other");
  }
  const Tensor error = prediction - target;
  return mean(error * error);
}

}  // namespace gradus
