// Drafts: the unfinished sequences of a batch, with the model's cache. This is the bookkeeping that
// every way of decoding shares. Read greedy.cpp first, to see it used.
#pragma once

#include <functional>
#include <vector>

#include "transformer/sequence_model.hpp"

namespace gradus {

struct Draft {
  Index input = 0;    // which of the inputs it answers
  Tokens tokens;      // all that the model reads: the start token, the prompt, the answer so far
  Index written = 0;  // how many of those are the answer
  Index limit = 0;    // how many the answer may have, its end token included

  Tokens answer() const { return {tokens.end() - written, tokens.end()}; }
  bool at_last_token() const { return written + 1 == limit; }
};

struct DecodingOptions {
  Index max_tokens = 100;  // stop here even if the model has not written the end token
  double extra_tokens_per_input_token = 0;  // so that a longer input may have a longer answer
  bool use_cache = true;  // without it, each step works through all the earlier tokens again
  Index batch_size = 64;  // how many inputs to work on at once; it changes only the rounding

  // Streaming: called with each token as soon as it is certain.
  std::function<void(Index input, int token)> on_token = {};

  // Rules of your own: may change one draft's scores [vocabulary] before a token is picked, as in
  // scores.set({token}, -INFINITY). Like the model, it may be called by several threads at once.
  std::function<void(const Draft& draft, const Tensor& scores)> adjust = {};
};

struct Continuation {
  Index row;  // of the draft that goes on
  int token;  // with this token
};

class Drafts {
 public:
  Drafts(const SequenceModel& model, std::vector<Draft> drafts, Tensor source,
         const DecodingOptions& options);

  Index size() const { return std::ssize(drafts_); }
  const Draft& operator[](Index row) const { return drafts_[row]; }

  Tensor next_logits();  // [drafts, vocabulary]

  // The scores with −∞ for the padding and the start token, and after options.adjust.
  Tensor restricted(Tensor scores) const;

  // These become the drafts. A row may go on in several ways, or in none; but the inputs that are
  // left keep their order, and all have the same number of drafts.
  void continue_with(const std::vector<Continuation>& continuations);

 private:
  const SequenceModel& model_;
  const DecodingOptions& options_;
  std::vector<Draft> drafts_;
  Tensor source_;  // a row for each draft; undefined for a model without an encoder
  Cache cache_;
};

// Sorts the inputs into batches of similar length, and calls `work` on the first drafts of each,
// on every core, with the model in evaluation mode.
void for_each_batch(const SequenceModel& model, const std::vector<Tokens>& inputs,
                    const DecodingOptions& options, const std::function<void(Drafts&)>& work);

// Throws unless the score of the token about to be written is a finite number.
void check_score(double score);
void check_picks(const Tensor& logits, const Tokens& picked);  // the same for each row

}  // namespace gradus
