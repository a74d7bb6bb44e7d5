// Fixtures, scratch files and random text for the tests of text/.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "nn/files/whole_file.hpp"
#include "tests/test.hpp"
#include "text/files.hpp"

#if __has_include(<catch2/matchers/catch_matchers_predicate.hpp>)
#include <catch2/matchers/catch_matchers_predicate.hpp>
#endif

inline std::string text_fixture(const std::string& name) {
  return gradus::read_file_bytes(GRADUS_FIXTURES "/text/" + name + ".json", 1 << 20);
}

// A file that lasts as long as this object.
struct ScratchFile {
  std::string path;

  explicit ScratchFile(std::string_view bytes, const std::string& extension = ".txt")
      : path("/tmp/gradus-XXXXXX" + extension) {
    const int file = mkstemps(path.data(), static_cast<int>(extension.size()));
    REQUIRE(write(file, bytes.data(), bytes.size()) == std::ssize(bytes));
    close(file);
  }
  ~ScratchFile() { std::remove(path.c_str()); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
};

inline std::string random_text(std::mt19937& random, const std::vector<std::string>& pieces) {
  std::string text;
  for (auto count = random() % 12; count > 0; --count) text += pieces[random() % pieces.size()];
  return text;
}
