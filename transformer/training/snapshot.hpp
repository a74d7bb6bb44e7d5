// Snapshot: a copy of a model's weights at one step of training, to go back to or to look at later.
#pragma once

#include "nn/module.hpp"

namespace gradus {

struct Snapshot {
  Index step = 0;
  NamedTensors weights;

  static Snapshot of(const Module& model, Index step);
  void restore(const Module& model) const;  // throws, and changes nothing, if it is another model's
};

}  // namespace gradus
