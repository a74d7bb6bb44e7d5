// The equations of the GRU and the LSTM: one step of one sequence, forward and backward. A gate is
// a number from 0 to 1 that says how much of something gets through. Names and order are
// PyTorch's. recurrence.cpp has the loop over the steps.
#pragma once

#include "autograd/kernels/simd.hpp"

namespace gradus::kernels {

// Vectors of `width` numbers that lie side by side, such as a cell's gates. x[1] is the second
// one's element `at`, or a pack of elements from there on.
template <class T>
struct Vectors {
  T* data;
  Index width;
  Index at;

  [[gnu::always_inline]] Pack<T> operator[](Index vector) const {
    return load(data + vector * width + at, width - at);
  }
  [[gnu::always_inline]] void set(Index vector, Pack<T> value) const {
    store(data + vector * width + at, width - at, value);
  }
};

template <class T>
struct CellStep {
  Vectors<T> from_input;  // input·weight + bias, a vector for each gate
  Vectors<T> from_state;  // hidden·weight + bias, likewise
  Vectors<T> before;      // the state
  Vectors<T> after;
};

// Each cell leaves four vectors in `gates` for its backward step, in which d_x is d loss / d x.
// The slope of y = sigmoid(x) is y·(1 − y), and that of y = tanh(x) is 1 − y².

template <class Number>
[[gnu::always_inline]] inline Number sigmoid_of(Number x) {
  return 1 / (1 + math::exp(-x));
}

// The gated recurrent unit (Cho and others, 2014) blends its old state with a new candidate.
template <class T>
[[gnu::always_inline]] inline void gru_step(const CellStep<T>& step, const Vectors<T>& gates) {
  const Pack<T> reset = sigmoid_of(step.from_input[0] + step.from_state[0]);
  const Pack<T> update = sigmoid_of(step.from_input[1] + step.from_state[1]);
  const Pack<T> recalled = step.from_state[2];
  const Pack<T> candidate = math::tanh(step.from_input[2] + reset * recalled);
  const Pack<T> hidden = update * step.before[0] + (1 - update) * candidate;

  step.after.set(0, hidden);
  gates.set(0, reset);
  gates.set(1, update);
  gates.set(2, candidate);
  gates.set(3, recalled);
}

template <class T>
[[gnu::always_inline]] inline void gru_step_backward(const CellStep<T>& d, const Vectors<T>& gates,
                                                     const Vectors<T>& before) {
  const Pack<T> reset = gates[0];
  const Pack<T> update = gates[1];
  const Pack<T> candidate = gates[2];
  const Pack<T> recalled = gates[3];

  const Pack<T> d_hidden = d.after[0];
  const Pack<T> d_update = d_hidden * (before[0] - candidate);
  const Pack<T> d_candidate = d_hidden * (1 - update);
  const Pack<T> d_inside_tanh = d_candidate * (1 - candidate * candidate);
  const Pack<T> d_reset = d_inside_tanh * recalled;

  d.before.set(0, d.before[0] + d_hidden * update);  // with `update` near 1, it hardly fades
  d.from_input.set(0, d_reset * reset * (1 - reset));
  d.from_input.set(1, d_update * update * (1 - update));
  d.from_input.set(2, d_inside_tanh);
  d.from_state.set(0, d.from_input[0]);
  d.from_state.set(1, d.from_input[1]);
  d.from_state.set(2, d_inside_tanh * reset);
}

// The long short-term memory (Hochreiter and Schmidhuber, 1997) keeps a running sum, `cell`. Its
// gates decide what to forget of that, what to add to it, and what to show of it as `hidden`.
template <class T>
[[gnu::always_inline]] inline void lstm_step(const CellStep<T>& step, const Vectors<T>& gates) {
  const Pack<T> input = sigmoid_of(step.from_input[0] + step.from_state[0]);
  const Pack<T> forget = sigmoid_of(step.from_input[1] + step.from_state[1]);
  const Pack<T> candidate = math::tanh(step.from_input[2] + step.from_state[2]);
  const Pack<T> output = sigmoid_of(step.from_input[3] + step.from_state[3]);
  const Pack<T> cell = forget * step.before[1] + input * candidate;
  const Pack<T> hidden = output * math::tanh(cell);

  step.after.set(0, hidden);
  step.after.set(1, cell);
  gates.set(0, input);
  gates.set(1, forget);
  gates.set(2, candidate);
  gates.set(3, output);
}

// It only ever adds from_input to from_state, so the two have one and the same gradient.
template <class T>
[[gnu::always_inline]] inline void lstm_step_backward(const CellStep<T>& d, const Vectors<T>& gates,
                                                      const Vectors<T>& before,
                                                      const Vectors<T>& after) {
  const Pack<T> input = gates[0];
  const Pack<T> forget = gates[1];
  const Pack<T> candidate = gates[2];
  const Pack<T> output = gates[3];
  const Pack<T> shown = math::tanh(after[1]);

  const Pack<T> d_hidden = d.after[0];
  const Pack<T> d_cell = d.after[1] + d_hidden * output * (1 - shown * shown);

  d.before.set(1, d.before[1] + d_cell * forget);  // with `forget` near 1, it hardly fades
  d.from_input.set(0, d_cell * candidate * input * (1 - input));
  d.from_input.set(1, d_cell * before[1] * forget * (1 - forget));
  d.from_input.set(2, d_cell * input * (1 - candidate * candidate));
  d.from_input.set(3, d_hidden * shown * output * (1 - output));
}

}  // namespace gradus::kernels
