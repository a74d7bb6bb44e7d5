// What generate.cpp and fill.cpp share: a file of plain text to learn from, and to be measured on.
#pragma once

#include <string>
#include <vector>

#include "cli/tasks/tasks.hpp"
#include "transformer/family/text_tasks.hpp"

namespace gradus {

Options text_file_options();  // --text and --encoding
std::string text_file_path(const Arguments& arguments);
Options measured_text_options();  // those two, and --held-out

// The end of a text, which training never sees: a tenth, but no more than `most` tokens or lines.
Index held_out_count(Index total, Index most);

// Loss, perplexity and accuracy. Given a name for it, the number of labels comes before them.
Scores measure_text(const Model& model, const std::vector<Batch>& batches,
                    const char* counted = nullptr);

}  // namespace gradus
