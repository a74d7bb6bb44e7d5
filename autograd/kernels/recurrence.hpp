// The kernels behind recur(): an LSTM or a GRU, forward and backward along a whole sequence.
// ops/recurrence.hpp gives the shapes.
#pragma once

#include <cstdint>

#include "autograd/array.hpp"

namespace gradus {

enum class RecurrentCell : std::uint8_t { lstm, gru };

// A GRU's state is one vector, `hidden`. An LSTM's is two: `hidden`, then `cell`.
constexpr Index state_parts(RecurrentCell cell) { return cell == RecurrentCell::lstm ? 2 : 1; }

// The candidate counts as a gate here, since it has weights like one.
constexpr Index gate_count(RecurrentCell cell) { return cell == RecurrentCell::lstm ? 4 : 3; }

namespace kernels {

struct Recurrence {
  RecurrentCell cell;
  bool reverse;
  Array weight;
  Array present;  // float32 and contiguous
};
struct Unrolled {
  Array states;
  Array gates;  // [length, batch, 4·width], for the backward kernel
};
struct RecurrenceGradients {
  Array states;
  Array from_input, from_state;  // [length, batch, gates·width]
};
Unrolled recur(const Recurrence& recurrence, const Array& from_input, const Array& first,
               const Array& bias);
RecurrenceGradients recur_backward(const Recurrence& recurrence, const Array& grad,
                                   const Unrolled& unrolled);

}  // namespace kernels
}  // namespace gradus
