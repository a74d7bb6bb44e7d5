#include "transformer/blocked_attention.hpp"

#include "autograd/kernels/kernels.hpp"

namespace gradus {

bool worth_blocking(const Tensor& query, const Tensor& key) {
  constexpr Index long_enough = 128;
  return query.size(2) >= long_enough && key.size(2) >= long_enough &&
         context.observer == nullptr && query.size(0) == key.size(0) &&
         query.dtype() == key.dtype() && query.numel() > 0;
}

// The loops are in autograd/kernels/attention.cpp.
Tensor blocked_attention(const Tensor& query, const Tensor& key, const Tensor& value,
                         const Mask& mask, Caller) {
  for (const Tensor& x : {query, key, value}) {
    check_numbers("blocked_attention", x);
    if (x.rank() != 4 || x.numel() == 0 || x.dtype() != query.dtype() ||
        x.shape().axes(0, 2) != query.shape().axes(0, 2) || key.size(-1) != query.size(-1) ||
        value.size(-2) != key.size(-2)) {
      fail("blocked_attention", fmt::format("the query {}, key {} and value {} do not fit together",
                                            describe(query), describe(key), describe(value)));
    }
  }
  mask.check_fits(query.shape().with(3, key.size(2)));

  kernels::AttentionInputs inputs{query.array(), key.array(), value.array(), {}, mask.is_causal()};
  std::vector<Tensor> tensors = {query, key, value};
  if (mask.allowed().defined()) {
    tensors.push_back(detach(mask.allowed()));
    inputs.allowed = mask.allowed().array();
  }
  const kernels::Attended result = kernels::attention(inputs);
  const auto rule = [inputs, statistics = result.statistics, count = tensors.size()](
                        const Tensor& grad, const Tensor& output) {
    first_order_only("attention() has them: pass it as the model's config.attention");
    const kernels::AttentionGradients grads =
        kernels::attention_backward(grad.array(), inputs, {output.array(), statistics});
    std::vector<Tensor> all = {Tensor(grads.query), Tensor(grads.key), Tensor(grads.value)};
    all.resize(count);  // the mask has none
    return all;
  };
  return record_jointly("blocked_attention", result.output, tensors, rule);
}

}  // namespace gradus
