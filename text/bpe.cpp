#include "text/bpe.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <queue>
#include <unordered_map>

namespace gradus {
namespace {

constexpr int no_link = -1;

// Longer tokens would only memorise whole lines of scripts that have no spaces.
constexpr std::size_t max_token_bytes = 48;

using Pair = std::uint64_t;  // two numbers in one, which sorts by the first

Pair pair_of(int left, int right) {
  return static_cast<Pair>(left) << 32 | static_cast<Pair>(right);
}

std::pair<int, int> halves_of(Pair pair) {
  return {static_cast<int>(pair >> 32), static_cast<int>(pair & 0xFFFFFFFF)};
}

// Words as linked lists of tokens, so that joining two neighbours moves nothing else.
struct Chain {
  struct Link {
    int id;
    int previous;
    int next;
  };
  std::vector<Link> links;

  int size() const { return static_cast<int>(links.size()); }

  void append(int id, bool starts_word) {
    if (!starts_word) links.back().next = size();
    links.push_back({id, starts_word ? no_link : size() - 1, no_link});
  }

  bool starts_pair(int at) const { return at != no_link && links[at].next != no_link; }
  Pair pair_at(int at) const { return pair_of(links[at].id, links[links[at].next].id); }

  void join(int at, int joined) {
    Link& right = links[links[at].next];
    links[at].id = joined;
    links[at].next = std::exchange(right.next, no_link);
    if (links[at].next != no_link) links[links[at].next].previous = at;
  }
};

// Counting every pair anew for each merge would take minutes. A merge changes only the pairs
// beside it, so we remember where each pair stands and correct the counts there.
class PairCounts {
 public:
  explicit PairCounts(const std::map<std::string, std::int64_t>& word_counts) {
    for (const auto& [word, count] : word_counts) {
      for (std::size_t i = 0; i < word.size(); ++i) {
        chain_.append(static_cast<unsigned char>(word[i]), i == 0);
        weights_.push_back(count);
      }
    }
    for (int at = 0; at < chain_.size(); ++at) count(at, +1);
  }

  // The commonest pair not yet returned, with its count. Of equals, the one with the lowest ids.
  std::pair<Pair, std::int64_t> pop_commonest() {
    for (const Pair pair : std::exchange(new_pairs_, {})) queue_.emplace(-pairs_[pair].count, pair);
    while (!queue_.empty()) {
      const auto [negated_count, pair] = queue_.top();
      queue_.pop();
      const std::int64_t count = pairs_[pair].count;
      if (count == -negated_count) return {pair, count};
      queue_.emplace(-count, pair);  // it has become rarer since it was queued
    }
    return {0, 0};
  }

  void merge(Pair pair, int joined) {
    std::vector<int> places = std::move(pairs_[pair].places);
    std::sort(places.begin(), places.end());  // "aaa" joins from the left
    for (const int at : places) {
      if (!chain_.starts_pair(at) || chain_.pair_at(at) != pair) continue;
      const int before = chain_.links[at].previous;
      for (const int place : {before, at, chain_.links[at].next}) count(place, -1);
      chain_.join(at, joined);
      for (const int place : {before, at}) count(place, +1);
    }
  }

 private:
  struct Occurrences {
    std::int64_t count = 0;
    std::vector<int> places;  // some may since have been merged away
  };

  void count(int at, int sign) {
    if (!chain_.starts_pair(at)) return;
    const auto [entry, is_new] = pairs_.try_emplace(chain_.pair_at(at));
    if (is_new) new_pairs_.push_back(entry->first);
    entry->second.count += sign * weights_[at];
    if (sign > 0) entry->second.places.push_back(at);
  }

  using Entry = std::pair<std::int64_t, Pair>;
  Chain chain_;
  std::vector<std::int64_t> weights_;  // for each link, how often its word occurs
  std::unordered_map<Pair, Occurrences> pairs_;
  std::vector<Pair> new_pairs_;  // not yet in the queue
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace

MergeList learn_merges(const std::map<std::string, std::int64_t>& word_counts, int max_merges) {
  std::vector<std::string> tokens(256);
  for (int byte = 0; byte < 256; ++byte) tokens[byte] += static_cast<char>(byte);

  PairCounts pairs(word_counts);
  MergeList merges;
  while (std::ssize(merges) < max_merges) {
    const auto [pair, count] = pairs.pop_commonest();
    if (count < 2) break;
    const std::string left = tokens[halves_of(pair).first];
    const std::string right = tokens[halves_of(pair).second];
    if (left.size() + right.size() > max_token_bytes) continue;
    pairs.merge(pair, static_cast<int>(tokens.size()));
    tokens.push_back(left + right);
    merges.emplace_back(left, right);
  }
  return merges;
}

BytePairEncoder::BytePairEncoder(std::size_t max_merges)
    : slots_(std::bit_ceil(2 * max_merges + 1)) {}

// The slot that holds the pair, or else the free one where it would go.
std::size_t BytePairEncoder::slot_of(Pair pair) const {
  const std::size_t last = slots_.size() - 1;
  std::size_t slot = (pair * 0x9E3779B97F4A7C15 >> 40) & last;
  while (slots_[slot].rank != 0 && slots_[slot].pair != pair) slot = (slot + 1) & last;
  return slot;
}

bool BytePairEncoder::add_merge(int left, int right, int joined) {
  Merge& slot = slots_[slot_of(pair_of(left, right))];
  if (slot.rank != 0) return false;
  slot = {pair_of(left, right), ++merge_count_, joined};
  return true;
}

void BytePairEncoder::encode(std::string_view word, std::vector<int>& ids) const {
  thread_local Chain chain;  // kept, with the queue, for their memory alone
  thread_local std::priority_queue<Pair, std::vector<Pair>, std::greater<>> candidates;
  chain.links.clear();
  for (const unsigned char byte : word) chain.append(byte_ids_[byte], chain.links.empty());

  // A candidate is a rank and a place: the merge learned first is made first, leftmost first.
  const auto merge_at = [&](int at) {
    return chain.starts_pair(at) ? slots_[slot_of(chain.pair_at(at))] : Merge{};
  };
  const auto consider = [&](int at) {
    if (const int rank = merge_at(at).rank; rank != 0) candidates.push(pair_of(rank, at));
  };
  for (int at = 0; at < chain.size(); ++at) consider(at);
  while (!candidates.empty()) {
    const auto [rank, at] = halves_of(candidates.top());
    candidates.pop();
    const Merge merge = merge_at(at);
    if (merge.rank != rank) continue;  // a neighbour took one of the two tokens
    chain.join(at, merge.joined);
    consider(chain.links[at].previous);
    consider(at);
  }
  for (int at = word.empty() ? no_link : 0; at != no_link; at = chain.links[at].next) {
    ids.push_back(chain.links[at].id);
  }
}

}  // namespace gradus
