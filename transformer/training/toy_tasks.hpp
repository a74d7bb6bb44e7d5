// The toy tasks: copy a sequence of digits, or reverse it. They train in seconds, and we know what
// the attention ought to look like: a diagonal for copy, and an anti-diagonal for reversal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "transformer/config.hpp"
#include "transformer/training/trainer.hpp"

namespace gradus {

constexpr Index toy_vocabulary = first_symbol + 10;

enum class Toy : std::uint8_t { copy, reverse };

struct ToyTask {
  Toy kind = Toy::copy;
  Index min_length = 1;
  Index max_length = 12;

  Example example(const Tokens& digits) const;

  Task training(Index batch_size = 32, std::uint64_t seed = 0) const;  // never a held-out sequence

  // Different sequences, none of which training ever shows; fewer only if no more can be found.
  std::vector<Example> held_out(Index count = 1000, std::uint64_t seed = 0) const;
};

// A hash keeps one sequence in ten out of training, from length 3 up: shorter ones are too few.
bool is_held_out(const Tokens& digits);

// The model and the training that `gradus train copy` and `gradus train reverse` use.
ModelConfig toy_model_config();
TrainingOptions toy_training_options();

Tokens parse_digits(std::string_view text);       // from "3 7 4"
std::string format_digits(const Tokens& tokens);  // and back
std::string digit_label(int token);               // "3", or a special token such as "<end>"

std::vector<std::string> digit_labels(const Tokens& tokens);  // for the sides of a heat map

}  // namespace gradus
