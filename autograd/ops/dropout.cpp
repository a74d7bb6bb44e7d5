#include "autograd/ops/dropout.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {
namespace {

// The gradient is dropped and scaled just as x was: the same op, with the same key.
Tensor drop(const Tensor& x, double rate, std::uint64_t key, Index first) {
  const Array thinned = kernels::dropout(x.array(), rate, key, first);
  return record("dropout", thinned,
                {x, [=](const Tensor& grad) { return drop(grad, rate, key, first); }});
}

}  // namespace

Tensor dropout(const Tensor& x, double rate, Caller) {
  check_numbers("dropout", x);
  if (!(rate >= 0 && rate < 1)) {
    fail("dropout", fmt::format("the rate must be at least 0 and below 1, not {}", rate));
  }
  if (rate == 0) return x;
  // Elements are numbered within the whole batch, so sharing it between threads changes nothing.
  const Index per_example = x.shape().axes(1, x.rank()).count();
  return drop(x, rate, context.dropout_keys.next(), context.first_example * per_example);
}

}  // namespace gradus
