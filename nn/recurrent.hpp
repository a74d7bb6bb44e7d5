// LSTM and GRU layers, which read a sequence one step at a time. Their equations are in
// autograd/kernels/recurrent_cells.hpp. Read transformer/family/seq2seq.hpp next.
//
//   GRU gru(8, 16, {.layers = 2});
//   const auto [outputs, state] = gru(x, tokens != padding_token);
#pragma once

#include "autograd/ops/recurrence.hpp"
#include "nn/layers.hpp"

namespace gradus {

// One pass along the sequence: the weights of a cell.
struct RecurrentPass : Module {
  RecurrentPass(RecurrentCell cell, Index in, Index width, bool reverse, Caller = {});

  // From x [length, batch, in] to `hidden` after each step, [length, batch, width]. It moves
  // `state` on to the end. Time comes first here, so that a step's rows lie together.
  Tensor operator()(const Tensor& x, const Tensor& present, Tensor& state, Caller = {}) const;
  Members members() const override;

  RecurrentCell cell;
  bool reverse;
  Linear input_projection;  // to all the gates, side by side
  Linear state_projection;
};

// One pass, or two in opposite directions with their results side by side.
struct RecurrentLayer : Module {
  RecurrentLayer(RecurrentCell cell, Index in, Index width, bool bidirectional, Caller = {});

  // From [batch, length, in] to [batch, length, directions·width].
  Tensor operator()(const Tensor& x, const Tensor& present, Tensor& state, Caller = {}) const;
  Members members() const override { return {{"passes", passes}}; }

  std::vector<RecurrentPass> passes;
};

struct RecurrentOptions {
  Index layers = 1;
  bool bidirectional = false;
  double dropout = 0;  // between layers
};

// For each layer, [batch, parts, directions·width]. Part 0 is `hidden`; an LSTM's part 1 is `cell`.
using RecurrentState = std::vector<Tensor>;

struct RecurrentOutput {
  Tensor outputs;        // the top layer's `hidden` at each step; zeros at padding
  RecurrentState state;  // after each sequence's last real step
};

// A stack of layers, each reading the outputs of the one below.
struct Recurrent : Module {
  Recurrent(RecurrentCell cell, Index in, Index width, RecurrentOptions options = {}, Caller = {});

  // x is [batch, length, in]. `present` is [batch, length], with 0 at padding and 1 elsewhere;
  // without it, nothing is padding. Without a `state` to go on from, it starts at zeros.
  RecurrentOutput operator()(const Tensor& x, const Tensor& present = {}, RecurrentState state = {},
                             Caller = {}) const;
  Members members() const override { return {{"layers", layers}, {"dropout", dropout}}; }

  std::vector<RecurrentLayer> layers;
  Dropout dropout;
};

struct LSTM : Recurrent {
  LSTM(Index in, Index width, RecurrentOptions options = {}, Caller = {});
};

struct GRU : Recurrent {
  GRU(Index in, Index width, RecurrentOptions options = {}, Caller = {});
};

}  // namespace gradus
