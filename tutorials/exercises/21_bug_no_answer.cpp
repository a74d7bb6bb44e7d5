// After lesson 17: Find the bug. The loss reaches 0 in no time, and the model has learned nothing.
//
// The model is the library's, and is sound. This file only prepares its batches.
//
//   ./run debug bug_no_answer
//   break batch_of, continue, `finish`, and see what the model is given. The digit 0 has id 3.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tokens with_start_and_end(Tokens digits) {
  digits.insert(digits.begin(), start_token);
  digits.push_back(end_token);
  return digits;
}

// All the examples have the same length, so there is no padding.
Batch batch_of(const std::vector<Example>& examples) {
  std::vector<Tokens> questions;
  std::vector<Tokens> answers;
  for (const Example& example : examples) {
    questions.push_back(example.source);
    answers.push_back(with_start_and_end(example.target));
  }
  const Tensor source = pad(questions);
  const Tensor whole = pad(answers);
  const Index length = whole.size(1) - 1;
  const Tensor target = slice(whole, 1, 0, length);
  const Tensor labels = slice(whole, 1, 0, length);
  return {.source = source, .target = target, .labels = labels};
}
