// Two ways to learn from plain text, with nobody to supply answers: hide a part of the text, and
// let that part be the label. GPT guesses each next token, and BERT guesses masked ones.
#pragma once

#include <cstdint>
#include <vector>

#include "transformer/sequence_model.hpp"
#include "transformer/training/batch.hpp"

namespace gradus {

// Windows of `context_length` tokens, in pass after pass over the text. Each pass cuts the text at
// other places, and shuffles the windows.
//
//   target  t  o  ␣  b
//   labels  o  ␣  b  e
Task next_token_task(Tokens text, Index context_length, Index batch_size, std::uint64_t seed = 0,
                     Caller = {});

// Windows end to end, so that every token but the first is a label exactly once.
std::vector<Batch> next_token_batches(const Tokens& text, Index context_length, Caller = {});

struct Masking {
  int mask = no_token;  // the token that stands in for a hidden one
  Index vocabulary = 0;
  double rate = 0.15;  // the chance that a token is chosen
  int padding = padding_token;
  int first_word = first_symbol;  // lower ids are special: never chosen, and never swapped in
};

// Chooses some tokens of each sentence, at least one, to be the only labels. Eight in ten become
// the mask token, one a random token, and one stays: the model can never be sure of a token, so it
// learns a useful vector for all of them.
//
//   target  the  [MASK]  sat
//   labels  -    cat     -
Batch masked_batch(std::vector<Tokens> sentences, const Masking& masking, Random& random,
                   Caller = {});

// Pass after pass over the sentences, in batches of similar length, with other tokens chosen each
// time.
Task masked_task(const std::vector<Tokens>& sentences, const Masking& masking, Index batch_size,
                 std::uint64_t seed = 0, Caller = {});

// Every sentence once, with the same tokens chosen at every call.
std::vector<Batch> masked_batches(const std::vector<Tokens>& sentences, const Masking& masking,
                                  Caller = {});

struct TextScore {
  double loss = 0;      // the cross-entropy for each label
  double accuracy = 0;  // how often the likeliest token is the label
  Index labels = 0;
};
TextScore score_text(const SequenceModel& model, const std::vector<Batch>& batches, Caller = {});

}  // namespace gradus
