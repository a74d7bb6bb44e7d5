#include "cli/tasks/plain_text.hpp"

#include <algorithm>
#include <cmath>

namespace gradus {

Options text_file_options() {
  return {{"--text", "FILE", "A file of plain text"},
          {"--encoding", "NAME", "The file's encoding, if it is not UTF-8: windows-1252, ..."}};
}

std::string text_file_path(const Arguments& arguments) {
  if (!arguments.has("--text")) fail("--text", "is needed", "name a file of plain text");
  return arguments.text("--text");
}

Options measured_text_options() {
  return text_file_options() +
         Options{{"--held-out", "", "Measure only on the end of --text, which training kept back"}};
}

Index held_out_count(Index total, Index most) { return std::min((total + 9) / 10, most); }

Scores measure_text(const Model& model, const std::vector<Batch>& batches, const char* counted) {
  const TextScore score = score_text(*model.network, batches);
  Scores scores = {
      {"loss", score.loss}, {"perplexity", std::exp(score.loss)}, {"accuracy", score.accuracy}};
  if (counted != nullptr)
    scores.insert(scores.begin(), {counted, static_cast<double>(score.labels)});
  return scores;
}

}  // namespace gradus
