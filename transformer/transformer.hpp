// The transformer of "Attention Is All You Need" (2017), its trainer and its decoding, and all that
// they stand on. To read it, start at attention.cpp and end at model.cpp.
#pragma once

#include "nn/nn.hpp"
#include "transformer/attention.hpp"
#include "transformer/decoding/beam_search.hpp"
#include "transformer/decoding/greedy.hpp"
#include "transformer/decoding/sampling.hpp"
#include "transformer/model.hpp"
#include "transformer/positions.hpp"
#include "transformer/training/batch.hpp"
#include "transformer/training/length_batches.hpp"
#include "transformer/training/metrics.hpp"
#include "transformer/training/toy_tasks.hpp"
#include "transformer/training/trainer.hpp"
