// Summarising with a published BART, under the settings that came with it.
#include "cli/tasks/plain_text.hpp"
#include "text/terminal.hpp"

namespace gradus {
namespace {

void summarise_texts(const Model& model, const Arguments& arguments) {
  const GenerationSettings settings =
      chosen_generation(arguments, model.published.value_or(GenerationSettings()));
  if (arguments.has("--max-tokens") && settings.max_new_tokens > model.context_length) {
    fail("--max-tokens", fmt::format("this model can write at most {}", model.context_length));
  }
  answer_each(model, arguments, [&](const std::string&, const Tokens& article) {
    print_now(printable(model.decode(generate(*model.network, article, settings))));
  });
}

}  // namespace

TaskKind summarise_task() {
  return {.name = "summarise", .predict_options = generation_options(), .predict = summarise_texts};
}

}  // namespace gradus
