#include "transformer/tokens.hpp"

#include <algorithm>

#include "autograd/create.hpp"

namespace gradus {

Tensor pad(const std::vector<Tokens>& sequences, int filler, Caller) {
  Index length = 0;
  for (const Tokens& sequence : sequences) length = std::max<Index>(length, std::ssize(sequence));
  Tokens rows;
  for (const Tokens& sequence : sequences) {
    rows.insert(rows.end(), sequence.begin(), sequence.end());
    rows.insert(rows.end(), length - sequence.size(), filler);
  }
  return token_ids(rows, {std::ssize(sequences), length});
}

}  // namespace gradus
