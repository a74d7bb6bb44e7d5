// Byte-pair encoding (Sennrich et al., 2016). Start from single bytes, and again and again join the
// two neighbours that occur together most often: common words become one token, and rare ones
// remain spellable. Read next: bpe.cpp.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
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
  explicit BytePairEncoder(std::size_t max_merges = 0);
  void set_byte(unsigned char byte, int id) { byte_ids_[byte] = id; }
  // In the order of learning. Returns false if the pair already has a merge.
  bool add_merge(int left, int right, int joined);
  // Appends the word's tokens to `ids`, in O(n log n) time for n bytes.
  void encode(std::string_view word, std::vector<int>& ids) const;

 private:
  struct Merge {
    std::uint64_t pair = 0;  // of ids
    int rank = 0;            // from 1; 0 marks a free slot
    int joined = 0;
  };
  std::size_t slot_of(std::uint64_t pair) const;

  std::array<int, 256> byte_ids_{};
  std::vector<Merge> slots_;  // a hash table: encoding does little but look up pairs
  int merge_count_ = 0;
};

}  // namespace gradus
