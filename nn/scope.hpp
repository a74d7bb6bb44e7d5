// Scope: tells the engine which layer is running, so that errors, pictures and the recorder can say
// "decoder.layers.1.feed_forward". A layer's forward function opens with `const Scope
// scope(*this)`. It changes no result. The debugger kit steps over this file.
#pragma once

#include "nn/module.hpp"

namespace gradus {

// Paths start at the outermost module that has a scope open.
class Scope {
 public:
  explicit Scope(const Module& module);
  ~Scope();
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // True if the module is in training inside one that is not, because no members() lists it.
  bool was_missed_by_eval() const;

 private:
  const Module& module_;
  Scope* outer_;
  const LayerPath* outer_path_;
  Members members_;  // of module_, listed when the first child looks for its name
  LayerPath path_;
};

}  // namespace gradus
