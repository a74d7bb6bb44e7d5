// An illustrated transformer, drawn from your own model and your own input (docs/explain.md):
//
//   fmt::print("{}", explain(model, parse_digits("3 1 4"), {.html = "page.html"}));
//
// Link gradus::explain. To see how it works, read explanation.hpp next.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "transformer/decoding/greedy.hpp"
#include "transformer/training/snapshot.hpp"

namespace gradus {

struct ExplainOptions {
  std::string html = {};  // where to write the page; no page if empty
  std::string title = "Your model";
  std::function<std::string(int id)> label = [](int id) { return std::to_string(id); };

  DecodingOptions decoding = {.max_tokens = 32};
  std::optional<Tokens> answer = {};  // what it wrote, end token and all; by default, greedily
  int mask_token = no_token;          // for a model that fills in blanks, as BERT does

  std::vector<int> layers = {};  // show only these layers; all if empty

  std::vector<double> losses = {};  // at steps 1, 2, ... of training
  std::vector<Snapshot> snapshots = {};
};

inline constexpr Index max_explained_tokens = 512;  // for the input and the answer, each
inline constexpr Index max_page_numbers = 12'000'000;

void check_explainable(const Tokens& input);  // throws if it is empty or too long

// Runs the model on `input`, writes the page, and returns a short view for the terminal.
// The model's weights, gradients and training mode end as they began.
std::string explain(const SequenceModel& model, const Tokens& input,
                    const ExplainOptions& options = {}, Caller = {});

}  // namespace gradus
