// How a model writes its answers: in its own usual way, unless --beam, --temperature and the like
// say otherwise. The decoders themselves are in transformer/decoding/.
#pragma once

#include <vector>

#include "cli/console/arguments.hpp"
#include "cli/folder/model.hpp"

namespace gradus {

Options decoding_options();
Options running_text_options();  // those, and --top-k and --top-p
GenerationSettings chosen_decoding(const Model& model, const Arguments& arguments);

// For the tasks that turn a sentence into a sentence. It works on many at once.
class Answerer {
 public:
  Answerer(const Model& model, const Arguments& arguments);
  std::vector<Tokens> operator()(const std::vector<Tokens>& sources);
  bool was_cut(const Tokens& source, const Tokens& answer) const;

 private:
  const SequenceModel& network_;
  GenerationSettings settings_;
  DecodingOptions limits_;
};

// Answers TEXT, or each line of standard input with one line.
void predict_lines(const Model& model, const Arguments& arguments);

}  // namespace gradus
