// A model reads and writes tokens: ids that stand for digits, letters or pieces of words.
#pragma once

#include <vector>

#include "autograd/tensor.hpp"

namespace gradus {

using Tokens = std::vector<int>;

constexpr int padding_token = 0;  // fills up the shorter sequences of a batch
constexpr int start_token = 1;    // what the decoder reads first
constexpr int end_token = 2;      // what it writes when it has finished
constexpr int first_symbol = 3;   // the first id that is free for your own symbols
constexpr int no_token = -1;      // for a model that does without one of those

// One row a sequence, filled up on the right to the length of the longest: [batch, length].
Tensor pad(const std::vector<Tokens>& sequences, int filler = padding_token, Caller = {});

}  // namespace gradus
