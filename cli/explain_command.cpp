// `gradus explain`: hands a model folder and a text to explain(), which is in explain/.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/command.hpp"
#include "cli/console/messages.hpp"
#include "cli/explain/explain.hpp"
#include "cli/folder/history.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/tasks/decoding.hpp"
#include "cli/tasks/inputs.hpp"
#include "cli/tasks/training_options.hpp"

namespace gradus {
namespace {

constexpr Index first_few_tokens = 8;  // of a text that could go on and on

std::vector<int> chosen_layers(const Arguments& arguments) {
  std::vector<int> layers;
  std::istringstream list(arguments.text("--layers"));
  for (std::string number; std::getline(list, number, ',');) {
    const Arguments one{{{"--layers", number}}};
    layers.push_back(static_cast<int>(one.integer("--layers", 0, 0, 1000)));
  }
  return layers;
}

// By the title near the top of explain/page/page.html.
bool is_our_page(const std::filesystem::path& path) {
  std::string head(500, ' ');
  std::ifstream(path).read(head.data(), std::ssize(head));
  return head.find("<title>Gradus</title>") != std::string::npos;
}

// A page replaces an earlier one, but a slip must not be able to hit anything else.
std::string chosen_page(const Arguments& arguments) {
  if (!arguments.has("--html")) return "";
  const std::filesystem::path path = arguments.text("--html");
  if (path.extension() != ".html" && path.extension() != ".htm") {
    fail("--html", excerpt(path.string()) + " does not end in .html");
  }
  if (is_regular_file(path) && !is_empty(path) && !is_our_page(path)) {
    fail("--html", excerpt(path.string()) + " exists, and is not a page that Gradus wrote",
         "choose another name, or remove it");
  }
  return path.string();
}

// Pages get passed around, so they name the model's folder and not the path to it.
std::string name_of(const std::string& folder) {
  return (std::filesystem::absolute(folder) / "").lexically_normal().parent_path().filename();
}

// The answer that `gradus predict` gives.
Tokens whole_answer(const Model& model, const Tokens& input, const Arguments& arguments) {
  Answerer answerer(model, arguments);
  Tokens answer = answerer({input})[0];
  if (!answerer.was_cut(input, answer)) answer.push_back(end_token);
  return answer;
}

// The beginning of a continuation or a summary, by the model's own settings but never at random.
Tokens first_tokens(const Model& model, const Tokens& input, const Arguments& arguments,
                    Index most) {
  const Conventions conventions = model.network->conventions();
  const Index room = model.context_length + (conventions.has_encoder ? 0 : 1 - std::ssize(input));
  GenerationSettings settings = chosen_decoding(model, arguments);
  settings.do_sample = false;
  settings.forced_eos_token_id = no_token;
  settings.max_length = 0;
  settings.max_new_tokens = std::min(most, room);
  Tokens answer = generate(*model.network, input, settings);
  if (std::ssize(answer) < settings.max_new_tokens) answer.push_back(conventions.end);
  return answer;
}

void choose_answer(const Model& model, const Tokens& input, const Arguments& arguments,
                   ExplainOptions& options) {
  const Index most = arguments.integer("--max-tokens", first_few_tokens, 1, max_explained_tokens);
  if (model.task == "fill") {
    if (arguments.has("--beam")) fail("--beam", "does not apply to a fill model");
    options.mask_token = model.tokenizer->special().mask;
    options.decoding.max_tokens = most;
    return;
  }
  const bool open_ended = model.task == "generate" || model.task == "summarise";
  options.answer = open_ended ? first_tokens(model, input, arguments, most)
                              : whole_answer(model, input, arguments);
  options.decoding.max_tokens = std::ssize(*options.answer) + 4;  // for the snapshots' answers
}

void run_explain(const Arguments& arguments) {
  use_threads(arguments);
  const std::string folder = arguments.text("MODEL");
  ExplainOptions options{
      .html = chosen_page(arguments), .title = name_of(folder), .layers = chosen_layers(arguments)};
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

  print_now(explain(*model.network, input, options));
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
                      {"--max-tokens", "N",
                       "The most tokens in the answer (default 8 for running text)"},
                      threads_option()},
          .examples =
              "  gradus explain runs/reverse \"3 1 4 1 5\"\n"
              "  gradus explain runs/reverse \"3 1 4 1 5\" --html reverse.html",
          .run = run_explain};
}

}  // namespace gradus
