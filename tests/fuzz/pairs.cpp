// Any bytes as a user's file give clean pairs or an Error. The first byte chooses the options.
#include "text/pairs.hpp"

#include <array>
#include <cstdint>
#include <cstdlib>

#include "autograd/error.hpp"
#include "text/files.hpp"

using namespace gradus;

namespace {

// Cleaning a second time must neither fail nor change anything.
void require_clean(const std::string& sentence) noexcept {
  if (sentence.empty() || clean_sentence(sentence, "sentence") != sentence) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const unsigned choice = data[0];
  ReadOptions options;
  options.columns = std::array{"", "", "3,1", "a,b"}[choice & 3];
  options.encoding = std::array{"", "", "utf-16le", "shift_jis"}[choice >> 2 & 3];
  if (choice & 16) options.skip = 1;
  if (choice & 32) options.delimiter = ";";
  if (choice & 64) options.quotes = "csv";
  const std::string path = choice & 128 ? "file.csv" : "file.tsv";
  try {
    const std::string_view bytes(reinterpret_cast<const char*>(data + 1), size - 1);
    const std::string text = decode_text(bytes, path, options.encoding);
    for (const std::string& line : split_sentences(text, path)) {
      if (!line.empty()) require_clean(line);
    }
    for (const SentencePair& pair : parse_pairs(text, path, options)) {
      require_clean(pair.source);
      require_clean(pair.target);
    }
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
