#include "nn/atomic_write.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "autograd/error.hpp"

namespace gradus {
namespace {

// Returns 0, or the errno of what went wrong.
int write_durably(const std::string& path, const std::vector<std::string_view>& pieces) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return errno;
  bool good = true;
  for (const std::string_view piece : pieces) {
    if (good && !piece.empty()) good = std::fwrite(piece.data(), piece.size(), 1, file) == 1;
  }
  good = good && std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  const int error = good ? 0 : errno;
  return std::fclose(file) == 0 || error != 0 ? error : errno;
}

}  // namespace

void write_atomically(const std::string& path, const std::vector<std::string_view>& pieces) {
  const std::string partial = fmt::format("{}.{}.partial", path, getpid());
  int error = write_durably(partial, pieces);
  if (error == 0 && std::rename(partial.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) {
    std::remove(partial.c_str());
    fail(path, fmt::format("cannot be written: {}", std::strerror(error)));
  }
  sync_folder_of(path);
}

void sync_folder_of(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1) + ".";
  const int descriptor = open(folder.c_str(), O_RDONLY);
  if (descriptor < 0) return;
  fsync(descriptor);  // some file systems cannot, and the rename has happened all the same
  close(descriptor);
}

}  // namespace gradus
