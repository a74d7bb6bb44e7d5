#include "transformer/decoding/greedy.hpp"

namespace gradus {

std::vector<Tokens> greedy_decode(const SequenceModel& model, const std::vector<Tokens>& inputs,
                                  const DecodingOptions& options, Caller) {
  const auto likeliest = [](const Tensor& logits, const Drafts&) {
    return argmax(logits, -1).ids();
  };
  return decode_with(likeliest, model, inputs, options);
}

// For one input, this is:
//
//   draft = {start}
//   until the token is `end`, or the draft is too long:
//     token = pick(the model's logits for what follows the draft)
//     append the token to the draft
//
// `Drafts` holds the unfinished drafts of a whole batch, so that they take each step together.
std::vector<Tokens> decode_with(const Picker& pick, const SequenceModel& model,
                                const std::vector<Tokens>& inputs, const DecodingOptions& options,
                                Caller) {
  const int end = model.conventions().end;
  std::vector<Tokens> answers(inputs.size());
  for_each_batch(model, inputs, options, [&](Drafts& drafts) {
    while (drafts.size() > 0) {
      const Tensor logits = drafts.restricted(drafts.next_logits());  // [drafts, vocabulary]
      const Tokens picked = pick(logits, drafts);
      check_picks(logits, picked);

      std::vector<Continuation> unfinished;  // the others leave the batch
      for (Index row = 0; row < drafts.size(); ++row) {
        const Draft& draft = drafts[row];
        const int token = picked[row];
        if (token == end) continue;

        answers[draft.input].push_back(token);
        if (options.on_token) options.on_token(draft.input, token);
        if (!draft.at_last_token()) unfinished.push_back({row, token});
      }
      drafts.continue_with(unfinished);
    }
  });
  return answers;
}

}  // namespace gradus
