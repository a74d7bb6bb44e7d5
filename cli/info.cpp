// `gradus info`: what this build computes with, or what is in a model.
#include "autograd/kernels/blas.hpp"
#include "cli/command.hpp"
#include "cli/console/messages.hpp"
#include "cli/folder/model_folder.hpp"
#include "cli/tasks/training_options.hpp"

namespace gradus {
namespace {

void row(const std::string& name, const std::string& value) {
  fmt::print("{:<14} {}\n", name, printable(value));
}

void show_build() {
  row("gradus", GRADUS_VERSION);
  row("BLAS", kernels::blas_description());
  row("threads", std::to_string(get_num_threads()));
}

void show_model(const Model& model) {
  row("task", model.task);
  row("model", describe_sizes(model));
  row("parameters", with_commas(model.network->parameter_count()));
  row("vocabulary", with_commas(model.config.vocabulary));
  if (model.context_length > 0) row("context", with_commas(model.context_length) + " tokens");
  if (model.longest_source > 0) row("longest input", with_commas(model.longest_source) + " tokens");
  if (model.steps_trained > 0) {
    row("trained for",
        with_commas(model.steps_trained) + (model.finished ? " steps" : " steps, unfinished"));
  }
  fmt::print("\n{}\n", to_string(*model.network));
}

}  // namespace

Command info_command() {
  return {.name = "info",
          .summary = "Show the matrix kernels and threads in use, or a model's layers",
          .options = {{"MODEL", "", "A model's folder"}},
          .run = [](const Arguments& arguments) {
            if (!arguments.has("MODEL")) return show_build();
            show_model(load_model(arguments.text("MODEL")));
          }};
}

}  // namespace gradus
