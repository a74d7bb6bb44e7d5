#include "autograd/ops/recurrence.hpp"

#include "autograd/checks.hpp"
#include "autograd/create.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/ops/matmul.hpp"
#include "autograd/ops/views.hpp"

namespace gradus {
namespace {

void check_recurrence(RecurrentCell cell, const Tensor& from_input, const Tensor& first,
                      const Tensor& weight, const Tensor& bias, const Tensor& present) {
  for (const Tensor* input : {&from_input, &first, &weight, &bias}) check_numbers("recur", *input);
  if (from_input.rank() != 3 || weight.rank() != 2) {
    fail("recur", fmt::format("needs an input [length, batch, gates·width] and a weight "
                              "[width, gates·width], but got {} and {}",
                              from_input.shape(), weight.shape()));
  }
  const auto expect = [](const char* name, const Tensor& x, const Shape& shape) {
    if (x.shape() == shape) return;
    fail("recur", fmt::format("{} must be {}, not {}", name, shape, x.shape()));
  };
  const Index width = weight.size(0);
  const Index all_gates = gate_count(cell) * width;
  expect("the weight", weight, {width, all_gates});
  expect("the bias", bias, {all_gates});
  expect("the input", from_input, from_input.shape().with(2, all_gates));
  expect("the first state", first, {from_input.size(1), state_parts(cell), width});
  if (present.defined()) expect("`present`", present, from_input.shape().axes(0, 2));
}

}  // namespace

// The rule is "backpropagation through time": the chain rule, from the last step read to the first.
Tensor recur(RecurrentCell cell, const Tensor& from_input, const Tensor& first,
             const Tensor& weight, const Tensor& bias, const RecurrenceOptions& options, Caller) {
  check_recurrence(cell, from_input, first, weight, bias, options.present);
  const Index length = from_input.size(0);
  const Index batch = from_input.size(1);
  const Tensor present = options.present.defined() ? options.present : ones({length, batch});
  const kernels::Recurrence recurrence{cell, options.reverse, weight.array(),
                                       kernels::clone(kernels::to(present.array(), float32))};
  const kernels::Unrolled result =
      kernels::recur(recurrence, from_input.array(), first.array(), bias.array());

  const auto rule = [=, gates = result.gates](const Tensor& grad, const Tensor& states) {
    first_order_only("write the cell out in tensor ops, as lesson 22 does");
    const kernels::RecurrenceGradients grads =
        kernels::recur_backward(recurrence, grad.array(), {states.array(), gates});
    const Tensor d_from_state(grads.from_state);
    const Tensor d_first = select(Tensor(grads.states), 0, recurrence.reverse ? length : 0);

    // One weight served every step. Stacking the steps' rows lets one product do the summing.
    const Index begin = recurrence.reverse ? 1 : 0;
    const Tensor hidden = select(slice(states, 0, begin, begin + length), 2, 0);
    const Tensor d_weight = matmul(transpose(reshape(hidden, {length * batch, hidden.size(2)})),
                                   reshape(d_from_state, {length * batch, d_from_state.size(2)}));
    return std::vector{Tensor(grads.from_input), d_first, d_weight, d_from_state};
  };
  return record_jointly("recur", result.states, {from_input, first, weight, bias}, rule);
}

}  // namespace gradus
