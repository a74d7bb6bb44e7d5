// For building a large model whose weights are about to be loaded: drawing them at random first
// would take longer than the loading.
#pragma once

#include "autograd/context.hpp"

namespace gradus {

extern constinit thread_local bool wants_initial_values;

// While one of these exists, the functions of initialize.hpp give read-only zeros that take no
// memory. Give each parameter its numbers with Tensor::reset().
struct WithoutInitialValues : Temporarily<bool> {
  WithoutInitialValues() : Temporarily(wants_initial_values, false) {}
};

}  // namespace gradus
