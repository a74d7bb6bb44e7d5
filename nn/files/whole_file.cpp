#include "nn/files/whole_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "autograd/error.hpp"

namespace gradus {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

// Where this fails, errno says why.
bool write_durably(std::FILE* file, const std::vector<std::string_view>& pieces) {
  for (const std::string_view piece : pieces) {
    if (!piece.empty() && std::fwrite(piece.data(), piece.size(), 1, file) != 1) return false;
  }
  return std::fflush(file) == 0 && fsync(fileno(file)) == 0;
}

}  // namespace

std::string read_file_bytes(const std::string& path, std::size_t max_bytes) {
  const auto check_size = [&](std::size_t size) {
    if (size > max_bytes) fail(path, fmt::format("is over the limit of {} MiB", max_bytes >> 20));
  };
  std::error_code has_no_size;  // a pipe, for one
  const std::size_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) check_size(size);

  const OpenFile file(std::fopen(path.c_str(), "rb"));
  std::string bytes;
  std::array<char, 1 << 16> chunk{};
  while (file && !std::ferror(file.get())) {
    if (std::feof(file.get())) return bytes;
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    check_size(bytes.size());
  }
  fail(path, fmt::format("cannot be read: {}", std::strerror(errno)));
}

void write_atomically(const std::string& path, const std::vector<std::string_view>& pieces) {
  const std::string partial = fmt::format("{}.{}.partial", path, getpid());
  const OpenFile file(std::fopen(partial.c_str(), "wb"));
  struct stat old{};
  if (file && stat(path.c_str(), &old) == 0) fchmod(fileno(file.get()), old.st_mode & 0777);
  if (!file || !write_durably(file.get(), pieces) ||
      std::rename(partial.c_str(), path.c_str()) != 0) {
    const std::string cause = std::strerror(errno);
    std::remove(partial.c_str());
    fail(path, "cannot be written: " + cause);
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
