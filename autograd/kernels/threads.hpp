// Using every core. The trainer gives each thread a share of the batch; threads that are left over,
// or all of them in a hand-written loop, go to the ops that are large enough to be worth splitting.
#pragma once

#include <functional>

#include "autograd/shape.hpp"

namespace gradus {

// The default is every core, or the environment variable GRADUS_THREADS. Asking for more threads
// than there are cores gives one a core. Do not change it while other threads are computing.
void set_num_threads(int count);
int get_num_threads();

// Calls task(0), ..., task(count - 1) on whichever threads are free, and waits for them all.
// An exception in a task is thrown again here.
void run_tasks(Index count, const std::function<void(Index)>& task);

// The same for tasks that run ops. Each starts from a copy of the caller's context, so NoGrad
// and your line carry over, but has random numbers of its own. While an Observer watches,
// they run in order on this thread.
void run_tasks_in_context(Index count, const std::function<void(Index)>& task);

// How many threads `work` is worth, counted in simple operations on one element.
Index threads_for(Index work);

// Calls body(begin, end) on ranges that cover 0 up to `count`, where an item costs `work_each`.
template <class Body>
void parallel_for(Index count, Index work_each, Body body) {
  const Index threads = threads_for(count * work_each);
  const Index parts = threads < count ? threads : count;
  if (parts <= 1) return body(Index{0}, count);
  run_tasks(parts, [&](Index part) { body(count * part / parts, count * (part + 1) / parts); });
}

}  // namespace gradus
