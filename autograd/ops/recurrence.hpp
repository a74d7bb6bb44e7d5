// Recurrence: reading a sequence one step at a time, and keeping all that is remembered of it in a
// state of fixed size. kernels/recurrence.cpp has the equations; nn/recurrent.hpp has the layers.
#pragma once

#include "autograd/kernels/recurrence.hpp"
#include "autograd/tensor.hpp"

namespace gradus {

struct RecurrenceOptions {
  Tensor present = {};   // [length, batch]; where it is 0, as at padding, the state stays as it was
  bool reverse = false;  // read from the last step to the first
};

// At each step t:  state = cell(from_input[t], hidden·weight + bias, state).
//
//   from_input  [length, batch, gates·width]   each step's input, projected already
//   first       [batch, parts, width]          the state to begin with; part 0 is `hidden`
//   weight      [width, gates·width]
//   bias        [gates·width]
//
// Returns every state, [length + 1, batch, parts, width]. Step t lies between the states t and
// t + 1, so `first` is state 0, or in reverse the last one.
Tensor recur(RecurrentCell cell, const Tensor& from_input, const Tensor& first,
             const Tensor& weight, const Tensor& bias, const RecurrenceOptions& options = {},
             Caller = {});

}  // namespace gradus
