#include "cli/tasks/pair_files.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "cli/console/messages.hpp"
#include "cli/tasks/inputs.hpp"
#include "text/files.hpp"

namespace gradus {
namespace {

// `prefix` is "--" or "--valid-".
Corpus read_named_files(const Arguments& arguments, const std::string& prefix) {
  ReadOptions options{.delimiter = arguments.text("--delimiter"),
                      .columns = arguments.text("--columns"),
                      .quotes = arguments.text("--quotes"),
                      .encoding = arguments.text("--encoding")};
  if (arguments.has("--skip")) options.skip = arguments.integer("--skip", 0, 0, 1'000'000'000);

  const bool table = arguments.has(prefix + "pairs");
  if (arguments.has(prefix + "source") == table || arguments.has(prefix + "target") == table) {
    fail("sentences",
         fmt::format("give either {0}pairs FILE, or both {0}source FILE and {0}target FILE",
                     prefix));
  }
  const std::string path = arguments.text(prefix + (table ? "pairs" : "source"));
  if (table) return {path, read_pairs(path, options)};
  const std::string target = arguments.text(prefix + "target");
  return {path + " and " + target, read_parallel(path, target, options)};
}

// A sentence with several translations goes to one side with all of them, or validation would
// reward remembering it.
Corpus split_off(Corpus& training, std::uint64_t seed) {
  std::map<std::string, Index> translations;
  for (const SentencePair& pair : training.pairs) ++translations[pair.source];
  std::vector<std::pair<std::string, Index>> sources(translations.begin(), translations.end());
  Random(seed).shuffle(sources);

  Index room = std::min<Index>(std::ssize(training.pairs) / 10, 1000);
  std::set<std::string> held_out;
  for (const auto& [source, count] : sources) {
    if (count > room) continue;
    held_out.insert(source);
    room -= count;
  }
  Corpus validation{training.name};
  for (SentencePair& pair : std::exchange(training.pairs, {})) {
    (held_out.contains(pair.source) ? validation : training).pairs.push_back(std::move(pair));
  }
  return validation;
}

}  // namespace

std::vector<Example> Corpus::examples(const ModelDescription& model) const {
  std::vector<Example> all;
  for (const SentencePair& pair : pairs) {
    all.push_back({model.encode(pair.source), model.tokenizer->encode_literally(pair.target)});
    const Index length = std::max(std::ssize(all.back().source), std::ssize(all.back().target));
    if (length <= max_sentence_tokens) continue;
    fail(file_and_line(name, pair.line),
         fmt::format("a sentence has {} tokens, and the limit is {}", length, max_sentence_tokens),
         "split it, or take it out");
  }
  return all;
}

Options corpus_options() {
  return {
      {"--pairs", "FILE", "A sentence and its translation on each line, as TSV or CSV"},
      {"--source", "FILE", "Or: a sentence on each line,"},
      {"--target", "FILE", "and its translation on the same line of this file"},
      {"--columns", "S,T", "The source's and the target's column, by number or by name"},
      {"--delimiter", "C", "Between the columns (default: a comma in .csv, else a tab)"},
      {"--skip", "N", "How many lines stand above the pairs"},
      {"--quotes", "csv|keep", "Whether quotes wrap cells or are text, if the file does not show"},
      {"--encoding", "NAME", "If not UTF-8 and not marked, such as windows-1252"}};
}

Corpus read_corpus(const Arguments& arguments) { return read_named_files(arguments, "--"); }

Options validation_options() {
  return {{"--valid-pairs", "FILE", "Pairs to validate on (default: a tenth, at most 1,000)"},
          {"--valid-source", "FILE", "Or: their sources,"},
          {"--valid-target", "FILE", "and their targets"}};
}

Corpus validation_corpus(const Arguments& arguments, Corpus& training) {
  for (const Option& option : validation_options()) {
    if (!arguments.has(option.name)) continue;
    Corpus validation = read_named_files(arguments, "--valid-");
    note("Validation: " + describe_pairs(validation.pairs));
    return validation;
  }
  Corpus validation = split_off(training, arguments.seed());
  if (validation.pairs.empty()) {
    warn("there are too few pairs to hold any out, so validation uses the training pairs");
    return training;
  }
  note(fmt::format("Holding out {} of them for validation",
                   with_commas(std::ssize(validation.pairs))));
  return validation;
}

}  // namespace gradus
