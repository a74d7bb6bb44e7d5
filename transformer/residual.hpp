// What surrounds each sublayer (section 3.1): its output is added to its input, which gives the
// gradient a straight road through the whole stack, and a layer norm keeps the sizes in check.
//
//   post-norm, as in the paper:  norm(x + dropout(sublayer(x)))
//   pre-norm, easier to train:   x + dropout(sublayer(norm(x)))
//
// Either way a layer writes after(x, sublayer(before(x))). Read encoder.hpp next.
#pragma once

#include "nn/layers.hpp"
#include "transformer/config.hpp"

namespace gradus {

struct Residual : Module {
  explicit Residual(const ModelConfig& config, Caller = {});
  Tensor before(const Tensor& x, Caller = {}) const;
  Tensor after(const Tensor& x, const Tensor& update, Caller = {}) const;
  Members members() const override { return {{"norm", norm}, {"dropout", dropout}}; }

  LayerNorm norm;
  Dropout dropout;
  bool pre_norm;
};

}  // namespace gradus
