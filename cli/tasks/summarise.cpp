// Summarising with a published BART, under the settings that came with it.
#include "cli/console/messages.hpp"
#include "cli/tasks/decoding.hpp"
#include "cli/tasks/inputs.hpp"
#include "cli/tasks/tasks.hpp"

namespace gradus {
namespace {

void summarise_texts(const Model& model, const Arguments& arguments) {
  const GenerationSettings settings = chosen_decoding(model, arguments);
  if (arguments.has("--max-tokens") && settings.max_new_tokens > model.context_length) {
    fail("--max-tokens", fmt::format("this model can write at most {}", model.context_length));
  }
  answer_each(model, arguments, [&](const InputLine& article) {
    print_now(printable(model.decode(generate(*model.network, article.tokens, settings))));
  });
}

}  // namespace

TaskKind summarise_task() {
  return {
      .name = "summarise", .predict_options = running_text_options(), .predict = summarise_texts};
}

}  // namespace gradus
