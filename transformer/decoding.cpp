#include "transformer/decoding.hpp"

namespace gradus {

std::vector<Tokens> greedy_decode(const SequenceModel& model, const std::vector<Tokens>& sources,
                                  const DecodingOptions& options, Caller) {
  const Evaluating evaluating(model);
  const Scope scope(model);
  const Index batch = std::ssize(sources);
  const Tensor source = pad(sources);
  Tensor target = full({batch, 1}, start_token, int32);
  Cache cache;

  std::vector<Tokens> answers(batch);
  std::vector<bool> finished(batch);
  Index unfinished = batch;
  for (Index step = 0; step < options.max_tokens && unfinished > 0; ++step) {
    const Tensor logits = model.next_logits(source, target, cache);  // [batch, vocabulary]
    const Tensor best = argmax(logits, -1, true);                    // [batch, 1]
    target = concatenate({target, best}, 1);

    const Tokens chosen = best.ids();
    for (Index i = 0; i < batch; ++i) {
      if (finished[i]) continue;
      finished[i] = chosen[i] == end_token;
      if (finished[i]) {
        --unfinished;
      } else {
        answers[i].push_back(chosen[i]);
      }
    }
  }
  return answers;
}

}  // namespace gradus
