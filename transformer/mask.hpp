// Mask: which keys each query may attend to. It always means "may attend", never "is hidden", and
// it has its own type so that the two cannot be mixed up. Print one to see its grid.
#pragma once

#include <string>

#include "autograd/autograd.hpp"
#include "transformer/tokens.hpp"

namespace gradus {

class Mask {
 public:
  static Mask all() { return {}; }  // every query may attend to every key

  // No query may attend to a later position. With more keys than queries, as in decoding with a
  // cache, the queries are the last positions.
  static Mask causal(Index queries, Index keys, Caller = {});
  static Mask causal(Index length, Caller = {});

  // No query may attend to the padding in `tokens`, which is [batch, keys].
  static Mask padding(const Tensor& tokens, int padding = padding_token, Caller = {});

  // A mask of your own: 1 where the query may attend to the key, 0 where it may not. The grid
  // broadcasts against the scores, which are [batch, heads, queries, keys].
  static Mask allowing(const Tensor& grid, Caller = {});

  Mask operator&(const Mask& other) const;  // what both allow

  Tensor grid() const;  // the 1s and 0s

  // The two parts, kept apart so that a long causal mask never has to be written out.
  bool is_causal() const { return causal_.rank() > 0; }
  const Tensor& allowed() const { return allowed_; }  // undefined if there is only the causal part

  void check_fits(const Shape& scores) const;

 private:
  Shape causal_;  // [queries, keys] if the future is hidden
  Tensor allowed_;
};

// Sets each score that the mask does not allow to −∞, which softmax turns into a weight of 0.
Tensor hide(const Tensor& scores, const Mask& mask, Caller = {});

std::string to_string(const Mask& mask);

}  // namespace gradus

template <>
struct fmt::formatter<gradus::Mask> : gradus::FormatWithToString {};
