#include "autograd/kernels/storage.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace gradus {
namespace {

constexpr std::align_val_t cache_line{64};

// Sanitizers see a stray access only if each buffer is exactly as long as asked, and then freed.
#ifdef GRADUS_NO_POOL
constexpr bool use_pool = false;
#else
constexpr bool use_pool = true;
#endif

// Sizes are rounded up to a power of two, so that one buffer can serve many shapes: the gradients
// of the weights, say, use what the forward pass has finished with. The rounding costs little,
// since the operating system provides no memory for pages that are never touched.
int class_for(std::size_t size) {
  return static_cast<int>(std::bit_width(std::max<std::size_t>(size, 256) - 1));
}
std::size_t size_of(int size_class) { return std::size_t{1} << size_class; }

}  // namespace

// One thread's idle buffers. Only that thread uses them, so it needs no lock. Other threads leave
// the buffers that they free in `returned_`.
class Pool {
 public:
  // The buffer freed last is handed out first, since it is the likeliest to be in the cache still.
  // One of the next size up will do; `size_class` is raised to match.
  void* take(int& size_class) {
    if (idle_[size_class].empty() && has_returns_) {
      const std::lock_guard lock(mutex_);
      collect_returns();
    }
    if (idle_[size_class].empty() && !idle_[size_class + 1].empty()) ++size_class;
    std::vector<void*>& idle = idle_[size_class];
    if (idle.empty()) {
      // Bounded: never grow while holding more than one and a half times the most ever needed.
      if (held_bytes_ > peak_bytes_ + peak_bytes_ / 2) free_idle();
      idle.push_back(::operator new(size_of(size_class), cache_line));
      held_bytes_ += size_of(size_class);
    }
    void* const buffer = idle.back();
    idle.pop_back();
    lent_bytes_ += size_of(size_class);
    peak_bytes_ = std::max(peak_bytes_, lent_bytes_);
    return buffer;
  }

  void give_back(void* buffer, int size_class) {
    idle_[size_class].push_back(buffer);
    lent_bytes_ -= size_of(size_class);
  }

  void give_back_from_afar(void* buffer, int size_class) {
    std::unique_lock lock(mutex_);
    returned_.emplace_back(buffer, size_class);
    has_returns_ = true;
    if (closed_) close(std::move(lock));
  }

  // When its thread ends, a pool stays only until the last of its buffers has come back.
  void close() { close(std::unique_lock(mutex_)); }

 private:
  void close(std::unique_lock<std::mutex> lock) {
    closed_ = true;
    collect_returns();
    free_idle();
    const bool finished = lent_bytes_ == 0;
    lock.unlock();
    if (finished) delete this;
  }

  void collect_returns() {
    for (const auto& [buffer, size_class] : returned_) give_back(buffer, size_class);
    returned_.clear();
    has_returns_ = false;
  }

  void free_idle() {
    for (std::vector<void*>& buffers : idle_) {
      for (void* buffer : buffers) ::operator delete(buffer, cache_line);
      buffers.clear();
    }
    held_bytes_ = lent_bytes_;
  }

  std::array<std::vector<void*>, 64> idle_;
  std::size_t held_bytes_ = 0;  // idle or lent
  std::size_t lent_bytes_ = 0;
  std::size_t peak_bytes_ = 0;

  alignas(64) std::mutex mutex_;  // for the three below, and for everything once it is closed
  std::vector<std::pair<void*, int>> returned_;
  std::atomic<bool> has_returns_ = false;
  bool closed_ = false;
};

namespace {

constinit thread_local Pool* this_threads_pool = nullptr;  // null again once the thread is ending

struct PoolOwner {
  PoolOwner() { this_threads_pool = new Pool; }
  ~PoolOwner() { std::exchange(this_threads_pool, nullptr)->close(); }
};

}  // namespace

Storage::Storage(std::int64_t size) {
  if (use_pool) static thread_local const PoolOwner owner;
  pool_ = this_threads_pool;
  size_class_ = class_for(size);
  bytes = pool_ != nullptr ? pool_->take(size_class_) : ::operator new(size, cache_line);
}

Storage::~Storage() {
  if (owner_) return;
  if (pool_ == nullptr) {
    ::operator delete(bytes, cache_line);
  } else if (pool_ == this_threads_pool) {
    pool_->give_back(bytes, size_class_);
  } else {
    pool_->give_back_from_afar(bytes, size_class_);
  }
}

}  // namespace gradus
