// The four basic layers. Each holds its parameters and calls one op. You call a layer like a
// function: `Linear layer(4, 8); Tensor y = layer(x);`. Read optimizers.hpp next.
#pragma once

#include "nn/module.hpp"
#include "nn/scope.hpp"

namespace gradus {

// x·weight + bias: [..., in] to [..., out].
struct Linear : Module {
  Linear(Index in, Index out, Caller = {});
  Tensor operator()(const Tensor& x, Caller = {}) const;
  Members members() const override { return {{"weight", weight}, {"bias", bias}}; }

  Tensor weight;  // [in, out]
  Tensor bias;    // [out]
};

// A learned vector for each id: [...] to [..., width].
struct Embedding : Module {
  Embedding(Index vocabulary, Index width, double standard_deviation = 1, Caller = {});
  Tensor operator()(const Tensor& ids, Caller = {}) const;
  Members members() const override { return {{"weight", weight}}; }

  Tensor weight;  // [vocabulary, width]
};

// Normalises each vector along the last axis; see autograd/ops/layer_norm.hpp.
struct LayerNorm : Module {
  explicit LayerNorm(Index width, double epsilon = 1e-5, Caller = {});
  Tensor operator()(const Tensor& x, Caller = {}) const;
  Members members() const override { return {{"gain", gain}, {"bias", bias}}; }

  Tensor gain;  // [width]
  Tensor bias;  // [width]
  double epsilon;
};

// Drops elements at random in training, and does nothing in evaluation.
struct Dropout : Module {
  explicit Dropout(double rate) : rate(rate) {}
  Tensor operator()(const Tensor& x, Caller = {}) const;
  Members members() const override { return {}; }

  double rate;
};

}  // namespace gradus
