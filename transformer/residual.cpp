#include "transformer/residual.hpp"

namespace gradus {

Residual::Residual(const ModelConfig& config, Caller)
    : norm(config.d_model, config.norm_epsilon),
      dropout(config.dropout),
      pre_norm(config.pre_norm) {}

Tensor Residual::before(const Tensor& x, Caller) const {
  const Scope scope(*this);
  return pre_norm ? norm(x) : x;
}

Tensor Residual::after(const Tensor& x, const Tensor& update, Caller) const {
  const Scope scope(*this);
  const Tensor sum = x + dropout(update);
  return pre_norm ? sum : norm(sum);
}

}  // namespace gradus
