#include "cli/tasks/plain_text.hpp"

#include <algorithm>
#include <cmath>

#include "cli/tasks/answers.hpp"
#include "text/files.hpp"

namespace gradus {

Options text_file_options() {
  return {{"--text", "FILE", "A file of plain text"},
          {"--encoding", "NAME", "The file's encoding, if it is not UTF-8: windows-1252, ..."}};
}

std::string text_file_path(const Arguments& arguments) {
  if (!arguments.has("--text")) fail("--text", "is needed", "name a file of plain text");
  return arguments.text("--text");
}

Option held_out_option() {
  return {"--held-out", "", "Measure only on the end of --text, which training kept back"};
}

Index held_out_count(Index total, Index most) { return std::min((total + 9) / 10, most); }

Scores scores_of(const TextScore& score) {
  const double perplexity = std::exp(score.loss);
  return {{"loss", score.loss},
          {"perplexity", perplexity, fmt::format("{:.2f}", perplexity)},
          {"accuracy", score.accuracy, fmt::format("{:.1f}%", 100 * score.accuracy)}};
}

void answer_each(const Model& model, const Arguments& arguments,
                 const std::function<void(const std::string&, const Tokens&)>& answer) {
  const auto answer_one = [&](const std::string& text, const std::string& where) {
    if (!text.empty()) answer(text, checked_input(model, text, where).tokens);
    print_now("\n");
  };
  if (arguments.has("TEXT")) {
    if (arguments.text("TEXT").empty()) fail("the input", "is empty");
    return answer_one(checked_text(arguments.text("TEXT"), "the input"), "the input");
  }
  for (std::size_t number = 1; const auto text = read_input_line(number); ++number) {
    answer_one(*text, fmt::format("line {}", number));
  }
}

void print_now(const std::string& text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) fail("standard output", "cannot be written");
}

Options generation_options() {
  return decoding_options() +
         Options{{"--top-k", "N", "Continuing or summarising: draw from the N likeliest tokens"},
                 {"--top-p", "P", "Likewise, from the fewest whose probabilities add up to P"}};
}

GenerationSettings chosen_generation(const Arguments& arguments, GenerationSettings defaults) {
  GenerationSettings settings = defaults;
  SamplingOptions& sampling = settings.sampling;
  sampling.temperature = arguments.number("--temperature", sampling.temperature, 0, 1000);
  sampling.top_k = arguments.integer("--top-k", sampling.top_k, 0, 1'000'000);
  sampling.top_p = arguments.number("--top-p", sampling.top_p, 1e-9, 1);
  sampling.seed = arguments.seed();
  settings.num_beams = arguments.integer("--beam", settings.num_beams, 1, 100);
  settings.length_penalty = arguments.number("--length-penalty", settings.length_penalty, 0, 10);

  // What the user asks for wins over the model's habit.
  if (arguments.has("--beam")) settings.do_sample = false;
  for (const char* option : {"--temperature", "--top-k", "--top-p"}) {
    if (!arguments.has(option)) continue;
    if (!arguments.has("--beam")) settings.num_beams = 1;
    settings.do_sample = sampling.temperature > 0;
    if (settings.do_sample && settings.num_beams > 1) {
      fail(option, "cannot be combined with --beam", "one draws at random, one searches");
    }
  }
  if (arguments.has("--max-tokens")) {
    settings.max_length = 0;
    settings.max_new_tokens = arguments.integer("--max-tokens", 0, 1, 100'000);
  }
  return settings;
}

}  // namespace gradus
