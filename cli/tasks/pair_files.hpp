// From the user's options to sentence pairs, and from those to a translator's examples.
// The reading itself is in text/pairs.hpp.
#pragma once

#include <string>
#include <vector>

#include "cli/console/arguments.hpp"
#include "cli/folder/model.hpp"
#include "text/pairs.hpp"
#include "transformer/training/batch.hpp"

namespace gradus {

struct Corpus {
  std::string name;  // of its file or files
  std::vector<SentencePair> pairs;

  std::vector<Example> examples(const ModelDescription& model) const;
};

// --pairs, or --source and --target, and how to read them.
Options corpus_options();
Corpus read_corpus(const Arguments& arguments);

// The same with --valid- before their names. Without these options, some pairs move out of
// `training`.
Options validation_options();
Corpus validation_corpus(const Arguments& arguments, Corpus& training);

}  // namespace gradus
