#include "autograd/kernels/threads.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "autograd/context.hpp"
#include "autograd/error.hpp"

#ifdef GRADUS_TBB
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#endif

namespace gradus {
namespace {

// oneTBB's caller works through the tasks itself and waits only for those that another thread has
// begun. So when other programs want the cores too, a sleeping helper holds nobody up.
#ifdef GRADUS_TBB
int cores() { return tbb::info::default_concurrency(); }

void run_on_threads(int threads, bool nested, Index count, const std::function<void(Index)>& task) {
  const auto run = [&] { tbb::parallel_for(Index{0}, count, task, tbb::simple_partitioner()); };
  // Isolated, a thread that waits inside an op cannot start on another share in the middle of it.
  if (nested) return tbb::this_task_arena::isolate(run);

  static thread_local tbb::task_arena arena(threads);
  if (arena.max_concurrency() != threads) {
    arena.terminate();
    arena.initialize(threads);
  }
  arena.execute(run);
}
#else
int cores() { return 1; }

void run_on_threads(int, bool, Index count, const std::function<void(Index)>& task) {
  for (Index i = 0; i < count; ++i) task(i);
}
#endif

int& thread_count() {
  static int count = [] {
    const char* asked = std::getenv("GRADUS_THREADS");
    if (asked == nullptr || *asked == '\0') return cores();
    char* end = nullptr;
    const long number = std::strtol(asked, &end, 10);
    if (*end != '\0' || number < 1) {
      fail("GRADUS_THREADS", fmt::format("'{}' is not a number of threads", asked));
    }
    return static_cast<int>(std::min<long>(number, cores()));
  }();
  return count;
}

thread_local Index threads_in_task = 0;  // what the running task may use; 0 outside any task

}  // namespace

void set_num_threads(int count) {
  if (count < 1) fail("set_num_threads", fmt::format("needs at least 1 thread, not {}", count));
  thread_count() = std::min(count, cores());
}

int get_num_threads() { return thread_count(); }

// A task still cuts its largest ops in two. It usually does both halves itself, but a thread that
// has finished a smaller share, or has a faster core, can come and help.
void run_tasks(Index count, const std::function<void(Index)>& task) {
  if (count == 1) return task(0);
  const bool nested = threads_in_task > 0;
  const int threads = thread_count();
  const auto run_one = [&](Index i) {
    const Temporarily budget(threads_in_task, nested ? 1 : std::max<Index>(2, threads / count));
    task(i);
  };
  if (threads > 1) return run_on_threads(threads, nested, count, run_one);
  for (Index i = 0; i < count; ++i) run_one(i);
}

void run_tasks_in_context(Index count, const std::function<void(Index)>& task) {
  const Context callers = context;
  const Calls calls = current_calls;
  std::atomic<bool> drew_numbers = false;
  const auto run_one = [&](Index i) {
    const Temporarily inherit(context, callers);
    const Temporarily inherit_calls(current_calls, calls);
    const Random random = context.random = callers.random.fork(i);
    const Random keys = context.dropout_keys = callers.dropout_keys.fork(i);
    task(i);
    if (context.random != random || context.dropout_keys != keys) drew_numbers = true;
  };
  if (context.observer == nullptr) {
    run_tasks(count, run_one);
  } else {
    for (Index i = 0; i < count; ++i) run_one(i);
  }
  if (drew_numbers) {  // the next call's tasks must get new ones
    context.random.next();
    context.dropout_keys.next();
  }
}

Index threads_for(Index work) {
  // A few times what it costs to hand work over; more inside a task, where a helper may never come.
  const Index least_work = threads_in_task > 0 ? 400'000 : 60'000;
  if (work < 2 * least_work) return 1;
  return std::min<Index>(work / least_work, threads_in_task > 0 ? threads_in_task : thread_count());
}

}  // namespace gradus
