// Explanation: all that one input did to a model. explain.cpp fills it in, with the functions at
// the end of this file, and then it is drawn: by terminal_view.cpp, and by the scripts in page/.
#pragma once

#include <string>
#include <vector>

#include "cli/explain/explain.hpp"

namespace gradus::explaining {

using Labels = std::vector<std::string>;

// What one part of the model put out, as it was recorded: [1, length, d_model], or without the 1.
struct Part {
  std::string path;
  Tensor output;
};

struct Layer : Part {
  int number = 0;
  std::vector<Part> blocks;  // attention and feed-forward, in the order in which they ran
};

// The encoder or the decoder, and the tokens that it read.
struct Stack {
  std::string name;
  Tokens tokens;
  Index given = 0;  // how many of them the model did not write itself
  Labels labels = {};
  std::vector<Part> embedding = {};  // the terms, and last their sum
  std::vector<Layer> layers = {};
};

struct Attention {
  std::string path;
  std::string kind;  // "encoder", "decoder" or "cross"
  int stack = 0;     // that of the queries
  int layer = 0;
  Labels query_labels = {};
  Labels key_labels = {};
  Tensor weights = {};  // [heads, queries, keys]
  Tensor hidden = {};   // [queries, keys]: 1 where the mask hides the key

  // The query, key, value, scores and scaled scores, [heads, ..., ...]. Attention of a user's own
  // may not observe them all, and then there are none.
  NamedTensors workings = {};
};

struct Candidate {
  int id = 0;
  std::string label;
  double logit = 0;
};

// One token that the model chose.
struct Choice {
  Index position = 0;  // in the last stack
  Candidate token;
  double loss = 0;                         // −log p
  std::vector<Candidate> candidates = {};  // the likeliest first
  std::vector<double> normalisers = {};    // log Σ exp(logit / t), for each t of temperatures()

  std::vector<std::vector<double>> dependence = {};  // [stack][token]: its gradient's length
  std::vector<double> gradient_sizes = {};           // one for each of Explanation::waypoints
};

// The model at one snapshot of training.
struct Moment {
  Index step = 0;
  Labels answer;
  std::vector<Tensor> weights = {};  // one for each of Explanation::attention
};

// The head, query and choice that are shown first.
struct Focus {
  Index attention = 0;
  Index head = 0;
  Index query = 0;
  Index choice = 0;
};

struct Explanation {
  std::string kind;   // "encoder-decoder", "decoder-only" or "encoder-only"
  std::string facts;  // a line about the model's size
  Index vocabulary = 0;
  std::vector<Stack> stacks;
  std::vector<Attention> attention;
  std::vector<Part> waypoints;  // where the gradient is measured, from the input to the output
  std::vector<Choice> choices;
  std::vector<Moment> moments;
  Focus focus;
};

// forward.cpp
Tensor run_model(const SequenceModel& model, const std::vector<Stack>& stacks);  // [length, tokens]
Tensor record_forward(const SequenceModel& model, const std::vector<int>& layers, Explanation&);
Focus choose_focus(const Explanation&);

// choices.cpp
std::vector<double> temperatures();
void rank_candidates(const Tensor& logits, const ExplainOptions& options, Choice& choice);
void trace_back(const Tensor& logits, const Explanation&, Choice& choice);

// terminal_view.cpp and page.cpp
std::string terminal_view(const Explanation&, const ExplainOptions& options);
void check_page_size(const Explanation&, const ExplainOptions& options);
std::string html_page(const Explanation&, const ExplainOptions& options);

}  // namespace gradus::explaining
