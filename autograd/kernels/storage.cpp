#include "autograd/kernels/storage.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <new>
#include <vector>

namespace gradus {
namespace {

constexpr std::align_val_t cache_line{64};

// Sanitizers can only see a stray access if each buffer is exactly as long as asked, and then
// freed.
#ifdef GRADUS_NO_POOL
constexpr bool use_pool = false;
#else
constexpr bool use_pool = true;
#endif

// Sizes are rounded up to a class, four to each doubling: 256, 320, 384, 448, 512, 640, ... bytes.
constexpr int classes_per_doubling = 4;
constexpr int size_classes = 32 * classes_per_doubling;

std::size_t size_of(int size_class) {
  return std::size_t{64} * (4 + size_class % 4) << (size_class / 4);
}

int class_for(std::size_t size) {
  const std::size_t lines = (std::max<std::size_t>(size, 256) - 1) / 64;
  if (lines < 4) return 0;
  const int doublings = static_cast<int>(std::bit_width(lines)) - 3;
  return 4 * doublings + static_cast<int>(lines >> doublings) - 3;
}

}  // namespace

// One thread's idle buffers. The lock is there because another thread may return one.
class Pool {
 public:
  ~Pool() { free_idle(); }

  // The buffer freed last is handed out first, since it is the likeliest to be in the cache still.
  // One of up to twice the size will do; `size_class` is raised to match.
  void* take(int& size_class) {
    const std::lock_guard lock(mutex_);
    for (int larger = size_class; larger <= size_class + classes_per_doubling; ++larger) {
      if (idle_[larger].empty()) continue;
      void* buffer = idle_[larger].back();
      idle_[larger].pop_back();
      size_class = larger;
      idle_bytes_ -= size_of(size_class);
      return lend(buffer, size_class);
    }
    // Bounded: never grow while holding more than one and a half times the most ever needed.
    if (idle_bytes_ + lent_bytes_ > peak_bytes_ + peak_bytes_ / 2) free_idle();
    return lend(::operator new(size_of(size_class), cache_line), size_class);
  }

  void give_back(void* buffer, int size_class) {
    const std::lock_guard lock(mutex_);
    idle_[size_class].push_back(buffer);
    idle_bytes_ += size_of(size_class);
    lent_bytes_ -= size_of(size_class);
  }

 private:
  void* lend(void* buffer, int size_class) {
    lent_bytes_ += size_of(size_class);
    peak_bytes_ = std::max(peak_bytes_, lent_bytes_);
    return buffer;
  }

  void free_idle() {
    for (std::vector<void*>& buffers : idle_) {
      for (void* buffer : buffers) ::operator delete(buffer, cache_line);
      buffers.clear();
    }
    idle_bytes_ = 0;
  }

  std::mutex mutex_;
  std::array<std::vector<void*>, size_classes> idle_;
  std::size_t idle_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
  std::size_t peak_bytes_ = 0;
};

Storage::Storage(std::int64_t size) {
  if (use_pool) {
    static thread_local const auto this_threads_pool = std::make_shared<Pool>();
    pool_ = this_threads_pool;
    size_class_ = class_for(size);
    bytes = pool_->take(size_class_);
  } else {
    bytes = ::operator new(size, cache_line);
  }
}

Storage::~Storage() {
  if (pool_) {
    pool_->give_back(bytes, size_class_);
  } else if (!owner_) {
    ::operator delete(bytes, cache_line);
  }
}

}  // namespace gradus
