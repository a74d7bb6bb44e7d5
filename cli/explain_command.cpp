// `gradus explain`: hands a model folder and a text to explain(), which is in explain/.
#include <filesystem>
#include <sstream>

#include "cli/command.hpp"
#include "cli/explain/explain.hpp"
#include "cli/folder/history.hpp"
#include "cli/tasks/answers.hpp"
#include "cli/tasks/tasks.hpp"
#include "text/terminal.hpp"

namespace gradus {
namespace {

std::vector<int> chosen_layers(const Arguments& arguments) {
  std::vector<int> layers;
  std::istringstream list(arguments.text("--layers"));
  for (std::string number; std::getline(list, number, ',');) {
    const Arguments one{{{"--layers", number}}};
    layers.push_back(static_cast<int>(one.integer("--layers", 0, 0, 1000)));
  }
  return layers;
}

// The page replaces what is at its path, so a slip must not be able to hit a model or a text.
std::string chosen_page(const Arguments& arguments) {
  const std::filesystem::path path = arguments.text("--html");
  if (arguments.has("--html") && path.extension() != ".html" && path.extension() != ".htm") {
    fail("--html", excerpt(path.string()) + " does not end in .html");
  }
  return path.string();
}

// The answer that `gradus predict` gives.
void choose_answer(const Model& model, const Tokens& input, const Arguments& arguments,
                   ExplainOptions& options) {
  Answerer answerer(model, arguments, model.task == "translate" ? translation_beams : 1);
  Tokens answer = answerer({input})[0];
  if (!answerer.was_cut(input, answer)) answer.push_back(end_token);
  options.decoding.max_tokens = std::ssize(answer) + 4;  // for the snapshots' answers
  options.answer = answer;
}

void run_explain(const Arguments& arguments) {
  use_threads(arguments);
  const std::string folder = arguments.text("MODEL");
  ExplainOptions options{
      .html = chosen_page(arguments), .title = folder, .layers = chosen_layers(arguments)};
  const Model model = load_model(folder);
  options.label = [&](int id) { return model.label(id); };

  const Tokens input = checked_input(model, arguments.text("TEXT"), "the input").tokens;
  check_explainable(input);
  choose_answer(model, input, arguments, options);
  if (!options.html.empty()) {
    History history = load_history(folder, *model.network);
    options.losses = std::move(history.losses);
    options.snapshots = std::move(history.snapshots);
  }

  fmt::print("{}", explain(*model.network, input, options));
  std::fflush(stdout);
  note(options.html.empty() ? "\nFor every head and every number, add --html page.html"
                            : "\nWrote " + printable(options.html));
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Show what a model does with one input, in the terminal or as a page",
          .options = {{"MODEL", "", "A model's folder", true},
                      {"TEXT", "", "The input", true},
                      {"--html", "FILE", "Also write an interactive page, which works offline"},
                      {"--layers", "N,N", "Show only these layers, counting from 0"},
                      {"--beam", "N", "As for predict; 1 always takes the likeliest token"},
                      {"--max-tokens", "N", "The most tokens in the answer"},
                      threads_option()},
          .examples =
              "  gradus explain runs/reverse \"3 1 4 1 5\"\n"
              "  gradus explain runs/reverse \"3 1 4 1 5\" --html reverse.html",
          .run = run_explain};
}

}  // namespace gradus
