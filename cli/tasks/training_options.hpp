// The options that most tasks have for `gradus train`. Each chosen_ function gives a task's
// defaults with the user's choices laid over them. decoding.hpp has the options of `gradus
// predict`.
#pragma once

#include <string>
#include <vector>

#include "cli/console/arguments.hpp"
#include "cli/folder/model.hpp"
#include "transformer/training/trainer.hpp"

namespace gradus {

Options size_options();
ModelConfig chosen_sizes(const Arguments& arguments, ModelConfig defaults);
std::string describe_sizes(const ModelDescription& model);

Options recipe_options();
TrainingOptions chosen_recipe(const Arguments& arguments, TrainingOptions defaults);
Index chosen_batch_size(const Arguments& arguments, Index otherwise);

Option architecture_option();  // --model, for tasks with a source and a target
std::string chosen_architecture(const Arguments& arguments);

// Trained on `texts`, by --tokenizer and --vocabulary. The first of `kinds` is the default.
Tokenizer chosen_tokenizer(const Arguments& arguments, const std::vector<std::string>& texts,
                           const std::vector<std::string>& kinds, TokenizerOptions defaults);

Option threads_option();
void use_threads(const Arguments& arguments);

}  // namespace gradus
