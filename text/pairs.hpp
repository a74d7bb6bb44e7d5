// Sentences with their translations, from one table or from two parallel files. A file that could
// be read in two ways is refused, with its line and the option that settles it; see docs/text.md.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gradus {

// Each member is the command-line option of the same name, as the user typed it.
struct ReadOptions {
  // One character, or "tab". Without it: a comma for a .csv file, and a tab for any other.
  std::string delimiter;
  // How many lines stand above the pairs. An explicit 0 says that the first line is no header.
  std::optional<int> skip;
  // Source and target: numbers from 1 ("2,1"), or names from a header row ("German,English").
  std::string columns;
  // "csv" if quotes wrap cells, "keep" if they are text. Needed only where the file does not show.
  std::string quotes;
  // Of a file without a byte-order mark, if not UTF-8.
  std::string encoding;
};

struct SentencePair {
  std::string source;  // both through clean_sentence(), and never empty
  std::string target;
  std::size_t line = 0;  // counted from 1
};

std::vector<SentencePair> read_pairs(const std::string& path, const ReadOptions& options = {});

// Line n of one file translates line n of the other.
std::vector<SentencePair> read_parallel(const std::string& source_path,
                                        const std::string& target_path,
                                        const ReadOptions& options = {});

// read_pairs() for text that decode_text() has already made of the file.
std::vector<SentencePair> parse_pairs(std::string_view text, const std::string& path,
                                      const ReadOptions& options = {});

// One printable line with the number of pairs and the first of them, to show before training.
std::string describe_pairs(const std::vector<SentencePair>& pairs);

}  // namespace gradus
