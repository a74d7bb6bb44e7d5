#include "transformer/mask.hpp"

#include <cmath>

namespace gradus {

Mask Mask::causal(Index queries, Index keys, Caller) {
  if (queries < 0 || keys < queries) {
    fail("causal mask", fmt::format("{} queries cannot be the last of {} keys", queries, keys));
  }
  Mask mask;
  mask.causal_ = {queries, keys};
  return mask;
}

Mask Mask::causal(Index length, Caller caller) { return causal(length, length, caller); }

Mask Mask::padding(const Tensor& tokens, int padding, Caller) {
  check_ids("padding mask", tokens);
  if (tokens.rank() != 2) {
    fail("padding mask", fmt::format("needs tokens [batch, keys], but got {}", tokens.shape()),
         "for one sequence, unsqueeze(tokens, 0) makes a batch of one");
  }
  // The same for every head and every query.
  return allowing(reshape(tokens != padding, {tokens.size(0), 1, 1, tokens.size(1)}));
}

Mask Mask::allowing(const Tensor& grid, Caller) {
  check_defined("mask", grid);
  for (const double value : grid.values()) {
    if (value != 0 && value != 1) {
      fail("mask", fmt::format("the grid holds {}, but only 1 and 0 have a meaning", value),
           "1 means that the query may attend to the key; hide() puts in the -inf");
    }
  }
  Mask mask;
  mask.allowed_ = to(grid, float32);
  return mask;
}

Mask Mask::operator&(const Mask& other) const {
  if (is_causal() && other.is_causal() && causal_ != other.causal_) {
    fail("mask", fmt::format("cannot combine the causal masks {} and {}", causal_, other.causal_));
  }
  Mask both = is_causal() ? *this : other;
  both.allowed_ = allowed_.defined() ? allowed_ : other.allowed_;
  if (allowed_.defined() && other.allowed_.defined()) both.allowed_ = allowed_ * other.allowed_;
  return both;
}

Tensor Mask::grid() const {
  if (!is_causal()) return allowed_.defined() ? allowed_ : ones({1, 1});
  const Index queries = causal_[0];
  const Index keys = causal_[1];
  const Tensor key_position = arange(keys);  // [keys]
  const Tensor query_position = unsqueeze(slice(key_position, 0, keys - queries, keys), 1);
  const Tensor not_later = key_position <= query_position;  // [queries, keys]
  return allowed_.defined() ? not_later * allowed_ : not_later;
}

void Mask::check_fits(const Shape& scores) const {
  const auto refuse = [&](const Shape& mask) {
    fail("hide", fmt::format("a mask {} does not fit the scores {}", mask, scores),
         "scores are [batch, heads, queries, keys], and a padding mask is made from the keys");
  };
  const int rank = scores.rank();
  if (is_causal() && (rank < 2 || scores.axes(rank - 2, rank) != causal_)) refuse(causal_);
  if (allowed_.defined() && rank == 4 && allowed_.rank() == 3 && allowed_.size(0) > 1) {
    fail("hide",
         fmt::format("is the first axis of the mask {} the batch or the heads?", allowed_.shape()),
         "say which: [batch, 1, queries, keys] or [1, heads, queries, keys]");
  }
  if (allowed_.defined() && broadcast(allowed_.shape(), scores) != scores) refuse(allowed_.shape());
}

Tensor hide(const Tensor& scores, const Mask& mask, Caller) {
  check_numbers("hide", scores);
  mask.check_fits(scores.shape());
  if (!mask.is_causal() && !mask.allowed().defined()) return scores;
  return where(mask.grid(), scores, -INFINITY);
}

std::string to_string(const Mask& mask) {
  if (!mask.is_causal() && !mask.allowed().defined()) return "every query may attend to every key";
  const Tensor grid = mask.grid();
  const Index keys = grid.rank() > 0 ? grid.size(-1) : 1;
  const Index queries = grid.rank() > 1 ? grid.size(-2) : 1;
  std::string text =
      fmt::format("mask {}: a row's query may attend to the keys marked #", grid.shape());
  Index cell = 0;
  for (const double allowed : grid.values()) {
    if (cell > 0 && queries > 1 && cell % (queries * keys) == 0) text += '\n';
    text += cell++ % keys == 0 ? '\n' : ' ';
    text += allowed != 0 ? '#' : '.';
  }
  return text;
}

}  // namespace gradus
