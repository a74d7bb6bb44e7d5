// A loop over parameters that uses every core when the model is large enough to gain from it.
#pragma once

#include <vector>

#include "autograd/context.hpp"
#include "autograd/kernels/threads.hpp"
#include "autograd/tensor.hpp"

namespace gradus {

// Calls body(i) for each parameter, recording no graph.
template <class Body>
void for_each_parameter(const std::vector<Tensor>& parameters, Body body) {
  const auto task = [&](Index i) {
    const NoGrad no_grad;
    body(static_cast<std::size_t>(i));
  };
  Index elements = 0;
  for (const Tensor& parameter : parameters) elements += parameter.numel();
  if (context.observer == nullptr && threads_for(4 * elements) > 1) {
    run_tasks(std::ssize(parameters), task);
  } else {
    for (Index i = 0; i < std::ssize(parameters); ++i) task(i);
  }
}

}  // namespace gradus
