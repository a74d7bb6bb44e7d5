// A few thousand words make up most of any text, so a tokenizer remembers their ids. This changes
// only its speed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

namespace gradus {

// Each word has one slot, chosen by its hash, and pushes out the word that was there.
class WordCache {
 public:
  std::mutex mutex;

  // Appends the word's ids, if it has them.
  bool recall(std::string_view word, std::vector<int>& ids) const {
    const Slot& slot = slots_[index(word)];
    if (word != std::string_view(slot.bytes.data(), slot.byte_count)) return false;
    for (int i = 0; i < slot.id_count; ++i) ids.push_back(slot.ids[i]);
    return true;
  }

  void remember(std::string_view word, std::span<const int> ids) {
    Slot& slot = slots_[index(word)];
    if (word.size() > slot.bytes.size() || ids.size() > slot.ids.size()) return;
    std::copy(word.begin(), word.end(), slot.bytes.begin());
    std::copy(ids.begin(), ids.end(), slot.ids.begin());
    slot.byte_count = static_cast<std::uint8_t>(word.size());
    slot.id_count = static_cast<std::uint8_t>(ids.size());
  }

 private:
  struct alignas(64) Slot {  // one line of the CPU's cache
    std::array<int, 9> ids;
    std::array<char, 26> bytes;
    std::uint8_t id_count;
    std::uint8_t byte_count;
  };
  static constexpr std::size_t slot_count = 1 << 16;

  static std::size_t index(std::string_view word) {
    return std::hash<std::string_view>{}(word) % slot_count;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(slot_count);
};

}  // namespace gradus
