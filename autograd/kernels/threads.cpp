#include "autograd/kernels/threads.hpp"

#include <algorithm>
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

void run_on_threads(int threads, Index count, const std::function<void(Index)>& task) {
  static thread_local tbb::task_arena arena(threads);
  const auto run = [&] {
    // Isolated, a thread that waits here cannot pick up some other share and mix up its context.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(Index{0}, count, task, tbb::simple_partitioner()); });
  };
  if (threads == 0) return run();  // already inside the arena
  if (arena.max_concurrency() != threads) {
    arena.terminate();
    arena.initialize(threads);
  }
  arena.execute(run);
}
#else
int cores() { return 1; }

void run_on_threads(int, Index count, const std::function<void(Index)>& task) {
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

Index available_threads() { return threads_in_task > 0 ? threads_in_task : thread_count(); }

}  // namespace

void set_num_threads(int count) {
  if (count < 1) fail("set_num_threads", fmt::format("needs at least 1 thread, not {}", count));
  thread_count() = std::min(count, cores());
}

int get_num_threads() { return thread_count(); }

void run_tasks(Index count, const std::function<void(Index)>& task) {
  const Index threads = available_threads();
  if (threads == 1 || count <= 1) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }
  run_on_threads(threads_in_task > 0 ? 0 : thread_count(), count, [&](Index i) {
    const Temporarily budget(threads_in_task, std::max<Index>(1, threads / count));
    task(i);
  });
}

Index threads_for(Index work) {
  constexpr Index least_work_per_thread = 60'000;  // a few times what it costs to wake one
  if (work < 2 * least_work_per_thread) return 1;
  return std::min(work / least_work_per_thread, available_threads());
}

}  // namespace gradus
