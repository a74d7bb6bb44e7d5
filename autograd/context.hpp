// What a thread is in the middle of: whether it records gradients, which layer is running, who is
// watching. Each thread has its own, so several can build graphs over the same parameters.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "autograd/call_site.hpp"
#include "autograd/random.hpp"

namespace gradus {

class Observer;

// A dotted name such as "decoder.layers.1.feed_forward", shared by all the ops made in that layer.
using LayerPath = std::shared_ptr<const std::string>;

// Which op ran, and where.
struct Origin {
  std::string op;
  LayerPath layer;  // null outside any layer
  Calls calls;

  static Origin here(std::string_view op);
};

struct Context {
  bool grad_enabled = true;
  const LayerPath* layer = nullptr;     // set by a module's Scope
  const Origin* backward_of = nullptr;  // the op whose backward rule is running
  Observer* observer = nullptr;         // the newest one; see observer.hpp

  Random random{0};  // for rand, randn and initial weights
  Random dropout_keys{~std::uint64_t{0}};
  Index first_example = 0;  // where this thread's share of the batch begins
};
extern constinit thread_local Context context;

// Gives a variable another value until the end of the block.
template <class T>
class Temporarily {
 public:
  Temporarily(T& variable, std::type_identity_t<T> value)
      : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  ~Temporarily() { variable_ = std::move(saved_); }
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;

 private:
  T& variable_;
  T saved_;
};

// While one of these exists, ops compute their results but record no graph.
struct NoGrad : Temporarily<bool> {
  NoGrad() : Temporarily(context.grad_enabled, false) {}
};

}  // namespace gradus
