// What came before the transformer (seq2seq.hpp), and what it became: GPT, BERT and BART, how to
// train them, and how to load published ones. To read those, start at gpt.hpp.
#pragma once

#include "transformer/family/bart.hpp"
#include "transformer/family/bert.hpp"
#include "transformer/family/gpt.hpp"
#include "transformer/family/pretrained.hpp"
#include "transformer/family/seq2seq.hpp"
#include "transformer/family/text_tasks.hpp"
#include "transformer/transformer.hpp"
