#include "nn/recurrent.hpp"

namespace gradus {

RecurrentPass::RecurrentPass(RecurrentCell cell, Index in, Index width, bool reverse, Caller)
    : cell(cell),
      reverse(reverse),
      input_projection(in, gate_count(cell) * width),
      state_projection(width, gate_count(cell) * width) {
  // Gate 1, the LSTM's `forget` and the GRU's `update`, says how much of the state to keep. With a
  // bias of 1 it starts out keeping most, so that early steps get a gradient to learn from.
  slice(detach(input_projection.bias), 0, width, 2 * width).assign(ones({width}));
}

Tensor RecurrentPass::operator()(const Tensor& x, const Tensor& present, Tensor& state,
                                 Caller) const {
  const Scope scope(*this);
  const Tensor from_input = input_projection(x);  // needs no state, so all steps go at once
  const Tensor states = recur(cell, from_input, state, state_projection.weight,
                              state_projection.bias, {.present = present, .reverse = reverse});
  state = select(states, 0, reverse ? 0 : -1);
  const Tensor hidden = select(states, 2, 0);  // [length + 1, batch, width], with the first state's
  return reverse ? slice(hidden, 0, 0, -1) : slice(hidden, 0, 1, hidden.size(0));
}

Members RecurrentPass::members() const {
  return {{"input_projection", input_projection}, {"state_projection", state_projection}};
}

RecurrentLayer::RecurrentLayer(RecurrentCell cell, Index in, Index width, bool bidirectional,
                               Caller) {
  passes.emplace_back(cell, in, width, false);
  if (bidirectional) passes.emplace_back(cell, in, width, true);
}

Tensor RecurrentLayer::operator()(const Tensor& x, const Tensor& present, Tensor& state,
                                  Caller) const {
  const Scope scope(*this);
  const Index width = passes[0].state_projection.weight.size(0);
  const Shape shape{x.size(0), state_parts(passes[0].cell), std::ssize(passes) * width};
  if (!state.defined()) state = zeros(shape, x.dtype());
  if (state.shape() != shape) {
    fail("recurrent", fmt::format("the state must be {}, not {}", shape, state.shape()),
         "that is [batch, parts, directions·width], and an LSTM has two parts");
  }

  const Tensor steps = contiguous(transpose(x, 0, 1));  // [length, batch, in]
  const Tensor counted = present.defined() ? transpose(gradus::to(present != 0, float32)) : present;
  std::vector<Tensor> states = split(state, width, -1);  // one for each pass
  Tensor outputs = passes[0](steps, counted, states[0]);
  if (passes.size() == 2)
    outputs = concatenate({outputs, passes[1](steps, counted, states[1])}, -1);
  state = concatenate(states, -1);
  if (present.defined()) outputs = outputs * unsqueeze(counted, -1);
  return transpose(outputs, 0, 1);
}

Recurrent::Recurrent(RecurrentCell cell, Index in, Index width, RecurrentOptions options, Caller)
    : dropout(options.dropout) {
  if (in < 1 || width < 1 || options.layers < 1) {
    fail("recurrent", fmt::format("in, width and layers must be at least 1, not {}, {} and {}", in,
                                  width, options.layers));
  }
  const Index out = options.bidirectional ? 2 * width : width;
  for (Index i = 0; i < options.layers; ++i) {
    layers.emplace_back(cell, i == 0 ? in : out, width, options.bidirectional);
  }
}

RecurrentOutput Recurrent::operator()(const Tensor& x, const Tensor& present, RecurrentState state,
                                      Caller) const {
  const Scope scope(*this);
  check_numbers("recurrent", x);
  if (x.rank() != 3) {
    fail("recurrent", fmt::format("cannot read {}", x.shape()),
         "the input must be [batch, length, in], even for a batch of one");
  }
  if (present.defined() && present.shape() != x.shape().axes(0, 2)) {
    fail("recurrent",
         fmt::format("`present` is {}, but the input is {}", present.shape(), x.shape()),
         "it is [batch, length], as `tokens != padding_token` is");
  }
  if (state.empty()) state.resize(layers.size());
  if (state.size() != layers.size()) {
    fail("recurrent",
         fmt::format("got states for {} layers, but has {}", state.size(), layers.size()));
  }

  Tensor outputs = x;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    outputs = layers[i](i == 0 ? outputs : dropout(outputs), present, state[i]);
  }
  return {outputs, state};
}

LSTM::LSTM(Index in, Index width, RecurrentOptions options, Caller)
    : Recurrent(RecurrentCell::lstm, in, width, options) {}

GRU::GRU(Index in, Index width, RecurrentOptions options, Caller)
    : Recurrent(RecurrentCell::gru, in, width, options) {}

}  // namespace gradus
