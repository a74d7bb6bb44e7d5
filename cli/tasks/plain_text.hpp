// What generate.cpp, fill.cpp and summarise.cpp share: the user's text, coming in and going out.
#pragma once

#include <functional>
#include <string>

#include "cli/tasks/tasks.hpp"
#include "transformer/family/text_tasks.hpp"

namespace gradus {

Options text_file_options();  // --text and --encoding
std::string text_file_path(const Arguments& arguments);
Option held_out_option();

// The end of a text, which training never sees: a tenth, but no more than `most` tokens or lines.
Index held_out_count(Index total, Index most);

Scores scores_of(const TextScore& score);

// Calls `answer` with TEXT, or with each line of standard input. It prints; the line end follows.
// `answer` gets the text, and what the model reads for it, which is known to fit its context.
void answer_each(const Model& model, const Arguments& arguments,
                 const std::function<void(const std::string&, const Tokens&)>& answer);

void print_now(const std::string& text);  // without waiting for the line to end

// `defaults` with the user's --beam, --temperature and the like laid over them.
Options generation_options();
GenerationSettings chosen_generation(const Arguments& arguments, GenerationSettings defaults);

}  // namespace gradus
