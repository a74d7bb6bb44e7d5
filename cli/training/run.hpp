// `gradus train`, for every task: progress, validation, the best model, checkpoints, Ctrl-C and
// --resume. run.cpp sets a run up, loop.cpp runs it, and the arithmetic is in Trainer::step().
#pragma once

#include "cli/tasks/tasks.hpp"

namespace gradus {

Options run_options();  // --out, --resume and the like
void train(const TaskKind& kind, const Arguments& typed);

}  // namespace gradus
