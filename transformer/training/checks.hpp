// What the trainer says when its numbers are no longer finite.
#pragma once

#include <functional>
#include <vector>

#include "autograd/tensor.hpp"

namespace gradus {

// Runs the forward and backward pass again under a NanFinder, and throws what that finds.
[[noreturn]] void fail_diverged(Index step, const std::function<void()>& passes);

// A bad update shows in the next step's loss. The last step has no next one, so it calls this.
void check_weights(const std::vector<Tensor>& parameters, Index step);

}  // namespace gradus
