// The puzzles of lessons 11 to 14: a model reads a row of random digits, and must name a digit at
// each position. The training loop is that of lesson 8, with fresh rows at every step.
#pragma once

#include <functional>
#include <vector>

#include "nn/nn.hpp"
#include "tutorials/kit/lesson.hpp"

namespace lesson {

constexpr int row_length = 8;

using Digits = std::vector<int>;
using Puzzle = std::function<Digits(const Digits& row)>;  // gives the right answers for a row

inline Digits reversed(const Digits& row) { return {row.rbegin(), row.rend()}; }

struct Rows {
  gradus::Tensor digits;   // [count, row_length]
  gradus::Tensor answers;  // [count, answers in a row]
};

inline Rows random_rows(const Puzzle& puzzle, gradus::Index count, gradus::Random& random) {
  Digits digits;
  Digits answers;
  for (gradus::Index i = 0; i < count; ++i) {
    Digits row(row_length);
    for (int& digit : row) digit = static_cast<int>(random.integer(10));
    digits.insert(digits.end(), row.begin(), row.end());
    for (const int answer : puzzle(row)) answers.push_back(answer);
  }
  return {gradus::token_ids(digits, {count, row_length}),
          gradus::token_ids(answers, {count, std::ssize(answers) / count})};
}

struct Outcome {
  std::vector<double> losses;  // one for each step
  double accuracy = 0;         // the percentage of answers that are right, on fresh rows
};

// The model turns digits [batch, row_length] into logits [batch, answers in a row, 10].
template <class Model>
Outcome train(const Model& model, const Puzzle& puzzle, int steps, double rate) {
  Outcome outcome;
  gradus::Random random(seed());
  gradus::Adam optimizer(model.parameters(), {.learning_rate = rate});
  for (int step = 0; step < steps; ++step) {
    const Rows batch = random_rows(puzzle, 16, random);
    const gradus::Tensor loss = cross_entropy(model(batch.digits), batch.answers);
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
    outcome.losses.push_back(loss.item());
  }
  const gradus::NoGrad no_grad;
  const Rows fresh = random_rows(puzzle, 250, random);
  outcome.accuracy = 100 * mean(argmax(model(fresh.digits), -1) == fresh.answers).item();
  return outcome;
}

}  // namespace lesson
