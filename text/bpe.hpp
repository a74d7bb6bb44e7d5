// Byte-pair encoding (Sennrich et al., 2016). Start from single bytes, and again and again join the
// two neighbours that occur together most often: common words become one token, and rare ones
// remain spellable. Read next: bpe.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace gradus {

// The bytes of the two tokens that each merge joins, in the order of learning.
using MergeList = std::vector<std::pair<std::string, std::string>>;

// Stops early when no pair occurs twice.
MergeList learn_merges(const std::map<std::string, std::int64_t>& word_counts, int max_merges);

// Replays learned merges on new words.
class BytePairEncoder {
 public:
  void set_byte(unsigned char byte, int id) { byte_ids_[byte] = id; }
  // In the order of learning. Returns false if the pair already has a merge.
  bool add_merge(int left, int right, int joined);
  // Appends the word's tokens to `ids`, in O(n log n) time for n bytes.
  void encode(std::string_view word, std::vector<int>& ids) const;

 private:
  struct Merge {
    int rank;
    int joined;
  };
  std::array<int, 256> byte_ids_{};
  std::unordered_map<std::uint64_t, Merge> merges_;  // by the pair of ids
};

}  // namespace gradus
