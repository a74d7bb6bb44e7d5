#include "transformer/family/text_tasks.hpp"

#include <algorithm>

#include "transformer/training/length_batches.hpp"

namespace gradus {
namespace {

// A batch for measuring has about this many tokens, since each gets a logit for every id.
constexpr Index tokens_at_once = 512;

// A window that meets the end of the text is padded, and has no labels there.
Batch windows_at(const Tokens& text, const std::vector<Index>& starts, Index context_length) {
  std::vector<Tokens> targets;
  std::vector<Tokens> labels;
  for (const Index start : starts) {
    const Index end = std::min<Index>(start + context_length, std::ssize(text) - 1);
    targets.emplace_back(text.begin() + start, text.begin() + end);
    labels.emplace_back(text.begin() + start + 1, text.begin() + end + 1);
  }
  return {Tensor(), pad(targets), pad(labels, ignored_label)};
}

void check_windows(const Tokens& text, Index context_length) {
  if (text.size() < 2) fail("text", "a text of fewer than 2 tokens has no next token to predict");
  if (context_length < 1) fail("text", fmt::format("a window cannot be {} long", context_length));
}

// Hides tokens of the sentence, and returns its labels.
Tokens mask_sentence(Tokens& sentence, const Masking& masking, Random& random) {
  std::vector<Index> words;
  std::vector<Index> chosen;
  for (Index i = 0; i < std::ssize(sentence); ++i) {
    if (sentence[i] < masking.first_word || sentence[i] == masking.mask) continue;
    words.push_back(i);
    if (random.uniform() < masking.rate) chosen.push_back(i);
  }
  if (chosen.empty() && !words.empty()) chosen = {words[random.integer(std::ssize(words))]};

  Tokens labels(sentence.size(), ignored_label);
  for (const Index i : chosen) {
    labels[i] = sentence[i];
    const double fate = random.uniform();
    const Index other =
        masking.first_word + random.integer(masking.vocabulary - masking.first_word);
    if (fate < 0.9) sentence[i] = fate < 0.8 ? masking.mask : static_cast<int>(other);
  }
  return labels;
}

}  // namespace

Task next_token_task(Tokens text, Index context_length, Index batch_size, std::uint64_t seed,
                     Caller) {
  check_windows(text, context_length);
  check_batch_size(batch_size);
  const Index labels = std::ssize(text) - 1;
  const Index length = std::min(context_length, labels);
  const Index count = std::max<Index>(labels / length - 1, 1);  // leaves room to shift the cuts
  return [=, text = std::move(text), starts = std::vector<Index>(count),
          cut_for = Index{-1}](Index step) mutable {
    std::vector<Index> chosen;
    for (Index nth = step * batch_size; nth < (step + 1) * batch_size; ++nth) {
      if (const Index pass = nth / count; pass != cut_for) {
        Random random = Random(seed).fork(pass);
        const Index shift = random.integer(labels - count * length + 1);
        for (Index i = 0; i < count; ++i) starts[i] = shift + i * length;
        random.shuffle(starts);
        cut_for = pass;
      }
      chosen.push_back(starts[nth % count]);
    }
    return windows_at(text, chosen, length);
  };
}

std::vector<Batch> next_token_batches(const Tokens& text, Index context_length, Caller) {
  check_windows(text, context_length);
  std::vector<Batch> batches;
  std::vector<Index> starts;
  for (Index start = 0; start + 1 < std::ssize(text); start += context_length) {
    starts.push_back(start);
    const bool last = start + context_length + 1 >= std::ssize(text);
    if (last || std::ssize(starts) * context_length >= tokens_at_once) {
      batches.push_back(windows_at(text, std::exchange(starts, {}), context_length));
    }
  }
  return batches;
}

Batch masked_batch(std::vector<Tokens> sentences, const Masking& masking, Random& random, Caller) {
  if (masking.mask < 0 || masking.vocabulary <= std::max(masking.mask, masking.first_word)) {
    fail("masking", fmt::format("a vocabulary of {} has no room for words and the mask token {}",
                                masking.vocabulary, masking.mask));
  }
  std::vector<Tokens> labels;
  labels.reserve(sentences.size());
  for (Tokens& sentence : sentences) labels.push_back(mask_sentence(sentence, masking, random));
  return {Tensor(), pad(sentences, masking.padding), pad(labels, ignored_label)};
}

Task masked_task(const std::vector<Tokens>& sentences, const Masking& masking, Index batch_size,
                 std::uint64_t seed, Caller) {
  std::vector<Example> examples;
  examples.reserve(sentences.size());
  for (const Tokens& sentence : sentences) examples.push_back({sentence, {}});
  return [=, batches = LengthBatches(std::move(examples), batch_size, seed)](Index step) mutable {
    std::vector<Tokens> chosen;
    for (const Example& example : batches.examples_at(step)) chosen.push_back(example.source);
    Random random = Random(~seed).fork(step);
    return masked_batch(chosen, masking, random);
  };
}

std::vector<Batch> masked_batches(const std::vector<Tokens>& sentences, const Masking& masking,
                                  Caller) {
  Random random(0);
  std::vector<Batch> batches;
  std::vector<Tokens> group;
  Index longest = 0;
  for (const Tokens& sentence : sentences) {
    group.push_back(sentence);
    longest = std::max<Index>(longest, std::ssize(sentence));
    if (&sentence == &sentences.back() || std::ssize(group) * longest >= tokens_at_once) {
      batches.push_back(masked_batch(std::exchange(group, {}), masking, random));
      longest = 0;
    }
  }
  return batches;
}

TextScore score_text(const SequenceModel& model, const std::vector<Batch>& batches, Caller) {
  const Evaluating evaluating(model);
  double loss = 0;
  double right = 0;
  Index labels = 0;
  for (const Batch& batch : batches) {
    const Tensor logits = model(batch.source, batch.target);
    const Index count = batch.counted_labels();
    loss += cross_entropy(logits, batch.labels).item() * static_cast<double>(count);
    right += sum(argmax(logits, -1) == batch.labels).item();
    labels += count;
  }
  if (labels == 0) fail("text", "there are no tokens to measure on");
  return {loss / static_cast<double>(labels), right / static_cast<double>(labels), labels};
}

}  // namespace gradus
