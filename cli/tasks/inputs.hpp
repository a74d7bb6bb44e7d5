// The texts that a user gives a trained model: TEXT, or the lines of standard input.
// decoding.hpp answers them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/console/arguments.hpp"
#include "cli/folder/model.hpp"

namespace gradus {

constexpr Index max_sentence_tokens = 1024;

struct InputLine {
  std::string where;  // for messages
  std::string text;
  Tokens tokens;  // what the model reads; none for a blank line
};

// Throws if the model cannot read `text`, and warns if it is unlike anything in training.
InputLine checked_input(const Model& model, const std::string& text, const std::string& where);

// Calls `answer` with as many inputs as are waiting, since a batch is faster than its lines one by
// one; but nobody who is typing has to wait for a batch. A bad line throws after those before it.
void for_each_input_batch(const Model& model, const Arguments& arguments,
                          const std::function<void(const std::vector<InputLine>&)>& answer);

// The same, one at a time and without the blank lines. `answer` prints, and the line end follows.
void answer_each(const Model& model, const Arguments& arguments,
                 const std::function<void(const InputLine&)>& answer);

}  // namespace gradus
