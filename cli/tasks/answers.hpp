// What the tasks with a source and a target share: answering inputs as the user asked.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/folder/model_folder.hpp"
#include "transformer/decoding/beam_search.hpp"
#include "transformer/decoding/sampling.hpp"

namespace gradus {

constexpr Index max_sentence_tokens = 1024;
constexpr Index translation_beams = 5;

struct InputLine {
  std::string where;  // for messages
  Tokens tokens;
};

// What the model reads for `text`, with a warning if it is unlike anything in training.
InputLine checked_input(const Model& model, const std::string& text, const std::string& where);

// --beam, --temperature and the like.
Options decoding_options();

// Beam search, greedy decoding or sampling, as those options say.
class Answerer {
 public:
  Answerer(const Model& model, const Arguments& arguments, Index default_beams = 1);
  std::vector<Tokens> operator()(const std::vector<Tokens>& sources);
  bool was_cut(const Tokens& source, const Tokens& answer) const;

 private:
  const Model& model_;
  DecodingOptions limits_;
  BeamOptions search_;
  SamplingOptions sampling_;
};

// Answers TEXT, or each line of standard input with one line.
void predict_lines(const Model& model, const Arguments& arguments, Index default_beams = 1);

}  // namespace gradus
