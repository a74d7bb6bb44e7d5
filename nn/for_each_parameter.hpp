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
  constexpr Index work_per_parameter = 2000;  // whatever its size
  Index work = 0;
  for (const Tensor& parameter : parameters) work += work_per_parameter + 4 * parameter.numel();

  const NoGrad no_grad;
  const auto task = [&](Index i) { body(static_cast<std::size_t>(i)); };
  if (threads_for(work) > 1) return run_tasks_in_context(std::ssize(parameters), task);
  for (Index i = 0; i < std::ssize(parameters); ++i) task(i);
}

}  // namespace gradus
