// Storage: the memory behind an array. Every training step asks for the same sizes as the last one,
// so freed memory waits in a pool instead of going back to the operating system.
#pragma once

#include <cstdint>
#include <memory>

namespace gradus {

class Pool;

class Storage {
 public:
  explicit Storage(std::int64_t size);  // in bytes, uninitialised
  // Memory that `owner` keeps alive, such as a file mapped into memory.
  Storage(void* borrowed, std::shared_ptr<void> owner)
      : bytes(borrowed), owner_(std::move(owner)) {}
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  void* bytes = nullptr;
  // Counts writes, so that backward can notice a changed input even after the memory has gone.
  const std::shared_ptr<std::uint64_t> version = std::make_shared<std::uint64_t>(0);

 private:
  Pool* pool_ = nullptr;  // of the thread that asked for the memory
  int size_class_ = 0;
  std::shared_ptr<void> owner_;
};

}  // namespace gradus
