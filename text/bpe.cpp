#include "text/bpe.hpp"

#include <algorithm>
#include <functional>
#include <queue>

namespace gradus {
namespace {

constexpr int none = -1;

// Longer tokens would only memorise whole lines of scripts that have no spaces.
constexpr std::size_t max_token_bytes = 48;

using Pair = std::uint64_t;  // two ids in one number

Pair pair_of(int left, int right) {
  return static_cast<Pair>(left) << 32 | static_cast<Pair>(right);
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
    links.push_back({id, starts_word ? none : size() - 1, none});
  }

  bool starts_pair(int at) const { return at != none && links[at].next != none; }
  Pair pair_at(int at) const { return pair_of(links[at].id, links[links[at].next].id); }

  void join(int at, int joined) {
    Link& right = links[links[at].next];
    links[at].id = joined;
    links[at].next = std::exchange(right.next, none);
    if (links[at].next != none) links[links[at].next].previous = at;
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
    const std::string left = tokens[pair >> 32];
    const std::string right = tokens[pair & 0xFFFFFFFF];
    if (left.size() + right.size() > max_token_bytes) continue;
    pairs.merge(pair, static_cast<int>(tokens.size()));
    tokens.push_back(left + right);
    merges.emplace_back(left, right);
  }
  return merges;
}

bool BytePairEncoder::add_merge(int left, int right, int joined) {
  const Merge merge{static_cast<int>(merges_.size()), joined};
  return merges_.emplace(pair_of(left, right), merge).second;
}

void BytePairEncoder::encode(std::string_view word, std::vector<int>& ids) const {
  Chain chain;
  chain.links.reserve(word.size());
  for (const unsigned char byte : word) chain.append(byte_ids_[byte], chain.links.empty());

  // The merge that was learned first is made first; of equals, the leftmost.
  struct Candidate {
    Merge merge;
    int at;
    Pair pair;
    bool operator<(const Candidate& other) const {
      return std::pair(merge.rank, at) > std::pair(other.merge.rank, other.at);
    }
  };
  std::priority_queue<Candidate> candidates;
  const auto consider = [&](int at) {
    if (!chain.starts_pair(at)) return;
    const auto found = merges_.find(chain.pair_at(at));
    if (found != merges_.end()) candidates.push({found->second, at, found->first});
  };
  for (int at = 0; at < chain.size(); ++at) consider(at);
  while (!candidates.empty()) {
    const auto [merge, at, pair] = candidates.top();
    candidates.pop();
    if (!chain.starts_pair(at) || chain.pair_at(at) != pair) continue;  // a neighbour came first
    chain.join(at, merge.joined);
    consider(chain.links[at].previous);
    consider(at);
  }
  for (int at = word.empty() ? none : 0; at != none; at = chain.links[at].next) {
    ids.push_back(chain.links[at].id);
  }
}

}  // namespace gradus
