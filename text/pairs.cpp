#include "text/pairs.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

#include "autograd/error.hpp"
#include "text/files.hpp"
#include "text/table.hpp"
#include "text/terminal.hpp"

namespace gradus {
namespace {

using Rows = std::vector<TableRow>;
using Columns = std::array<std::size_t, 2>;  // of source and target, counted from 0

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string ascii_lower_case(std::string text) {
  for (char& byte : text) byte = static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  return text;
}

std::size_t lines_to_skip(const ReadOptions& options) {
  const int skip = options.skip.value_or(0);
  if (skip < 0) fail("--skip", fmt::format("cannot skip {} lines", skip));
  return skip;
}

char choose_delimiter(const std::string& path, const std::string& option) {
  if (option.empty()) return ascii_lower_case(path).ends_with(".csv") ? ',' : '\t';
  if (option == "tab" || option == "\\t") return '\t';
  if (option.size() != 1 || option == "\"" || option == "\n" || (option[0] & 0x80) != 0) {
    fail("--delimiter", fmt::format("{} cannot separate columns", excerpt(option)),
         "give one ASCII character, as in --delimiter ';', or --delimiter tab");
  }
  return option[0];
}

std::string delimiter_name(char delimiter) {
  return delimiter == '\t' ? "tab" : fmt::format("'{}'", printable({&delimiter, 1}));
}

// A file with semicolons can split at commas too, in the middle of its sentences.
void check_no_other_delimiter(std::string_view text, std::size_t skip, const std::string& path) {
  for (const char other : {';', '\t', '|'}) {
    if (text.find(other) == text.npos) continue;
    const Rows rows = split_table(text, path, {other, skip, "keep"});
    const auto is_split = [](const TableRow& row) { return row.cells.size() > 1; };
    if (rows.empty() || !std::all_of(rows.begin(), rows.end(), is_split)) continue;
    fail(file_and_line(path, rows[0].line),
         fmt::format("every row holds a {}, which may be what separates the columns",
                     delimiter_name(other)),
         fmt::format("add --delimiter {}, or else --delimiter ','", delimiter_name(other)));
  }
}

// Spreadsheets pad a row with empty cells.
std::size_t filled_width(const TableRow& row) {
  std::size_t width = row.cells.size();
  while (row.cells[width - 1].empty()) --width;
  return width;
}

// A row with a cell too many has a delimiter inside a sentence, and nothing says in which.
void check_shape(const Rows& rows, const std::string& path, char delimiter) {
  std::map<std::size_t, std::size_t> rows_of_width;
  for (const TableRow& row : rows) ++rows_of_width[filled_width(row)];
  const auto rarer = [&](const TableRow& a, const TableRow& b) {
    return rows_of_width[filled_width(a)] < rows_of_width[filled_width(b)];
  };
  const TableRow& usual = *std::max_element(rows.begin(), rows.end(), rarer);
  if (filled_width(usual) < 2) {
    fail(file_and_line(path, usual.line),
         fmt::format("no {} separates a source from a target in {}", delimiter_name(delimiter),
                     excerpt(usual.cells[0])),
         "name the separator, as in --delimiter ';' or --delimiter ',' or --delimiter tab; pass "
         "over a title with --skip; give two files of one language each as --source and --target");
  }
  for (const TableRow& row : rows) {
    const bool is_first = &row == rows.data();
    const bool is_title = is_first && filled_width(row) == 1;
    const bool fits = row.cells.size() == usual.cells.size() && !is_title;
    if (fits || filled_width(row) == filled_width(usual)) continue;
    std::string hint = fmt::format(
        "give each row a source, a target and the same number of columns; a {} inside a sentence "
        "must go, or stand in a quoted cell; --delimiter names another separator",
        delimiter_name(delimiter));
    if (is_first) {
      hint = fmt::format("if the table starts at line {}, add --skip {}; otherwise {}", usual.line,
                         usual.line - 1, hint);
    }
    fail(file_and_line(path, row.line),
         fmt::format("the row that starts {} fills {} column{}, but line {} fills {}",
                     excerpt(row.cells[0]), filled_width(row), filled_width(row) == 1 ? "" : "s",
                     usual.line, filled_width(usual)),
         hint);
  }
}

// The first two columns, unless one of them only numbers the rows.
Columns default_columns(const Rows& rows, const std::string& path) {
  for (const std::size_t column : {0, 1}) {
    const auto is_numbered = [&](const TableRow& row) { return is_number(row.cells[column]); };
    const auto below_header = rows.begin() + (rows.size() > 1 ? 1 : 0);
    if (filled_width(rows.back()) > 2 && std::all_of(below_header, rows.end(), is_numbered)) {
      fail(file_and_line(path, rows.back().line),
           fmt::format("column {} holds only numbers, and there are more than two", column + 1),
           "choose the source and the target, as in --columns 2,3");
    }
  }
  return {0, 1};
}

std::size_t find_column(const std::string& name, const TableRow& first, const std::string& path) {
  std::vector<std::size_t> found;
  std::string choices;
  for (std::size_t column = 0; column < first.cells.size(); ++column) {
    const std::string& cell = first.cells[column];
    const std::string label = is_number(name) ? std::to_string(column + 1) : cell;
    if (ascii_lower_case(label) == ascii_lower_case(name)) found.push_back(column);
    if (column < 10) choices += fmt::format(" {}={}", column + 1, excerpt(cell, 20));
  }
  if (found.size() == 1) return found[0];
  fail(file_and_line(path, first.line),
       fmt::format("--columns asks for {}, which {}", excerpt(name),
                   found.empty() ? "is not a column" : "is the name of several columns"),
       fmt::format("the columns are{}; --skip passes over lines above the header", choices));
}

// Removes the header row if the option names columns by it.
Columns chosen_columns(Rows& rows, const std::string& path, const std::string& option) {
  const Rows names = split_table(option, "--columns", {',', 0, "csv"});
  if (names.size() != 1 || names[0].cells.size() != 2) {
    fail("--columns", fmt::format("{} is not a source and a target", excerpt(option)),
         "give two numbers, as in --columns 2,1, or two names from the header row");
  }
  const std::string& source = names[0].cells[0];
  const std::string& target = names[0].cells[1];
  const Columns columns = {find_column(source, rows[0], path), find_column(target, rows[0], path)};
  if (columns[0] == columns[1]) fail("--columns", "the source and the target are the same column");
  if (!is_number(source) || !is_number(target)) rows.erase(rows.begin());
  return columns;
}

// Two bare words, such as "satz_de" and "satz_en".
bool is_bare(const SentencePair& pair) {
  const auto is_bare_byte = [](unsigned char byte) { return std::isalnum(byte) || byte == '_'; };
  return std::all_of(pair.source.begin(), pair.source.end(), is_bare_byte) &&
         std::all_of(pair.target.begin(), pair.target.end(), is_bare_byte);
}

// Only the user knows whether "English", "Deutsch" is a header or a pair to learn.
void check_no_header(const std::vector<SentencePair>& pairs, const std::string& path,
                     const ReadOptions& options) {
  if (options.skip == 0) return;
  const SentencePair& first = pairs[0];
  const bool stands_out = !options.skip && pairs.size() > 10 && is_bare(first) &&
                          std::none_of(pairs.begin() + 1, pairs.end(), is_bare);
  if (!stands_out && !are_column_names(first.source, first.target)) return;
  fail(file_and_line(path, first.line),
       fmt::format("{}, {} looks like a header row", excerpt(first.source), excerpt(first.target)),
       fmt::format("add --skip {} to pass over it; if it is a pair to learn, {}", first.line,
                   options.skip ? "move it further down" : "add --skip 0"));
}

void check_not_empty(bool is_empty, const std::string& path, const ReadOptions& options) {
  if (!is_empty) return;
  fail(path, "the file holds no pairs",
       lines_to_skip(options) > 0 ? "does --skip pass over all of them?" : "");
}

}  // namespace

std::vector<SentencePair> parse_pairs(std::string_view text, const std::string& path,
                                      const ReadOptions& options) {
  const char delimiter = choose_delimiter(path, options.delimiter);
  const std::size_t skip = lines_to_skip(options);
  if (options.delimiter.empty() && delimiter == ',') check_no_other_delimiter(text, skip, path);
  Rows rows = split_table(text, path, {delimiter, skip, options.quotes});
  check_not_empty(rows.empty(), path, options);

  check_shape(rows, path, delimiter);

  const std::size_t first_line = rows[0].line;
  const Columns columns = options.columns.empty() ? default_columns(rows, path)
                                                  : chosen_columns(rows, path, options.columns);
  check_not_empty(rows.empty(), path, options);
  const bool had_named_header = rows[0].line != first_line;

  std::vector<SentencePair> pairs;
  for (TableRow& row : rows) {
    for (const std::size_t column : columns) {
      if (column < row.cells.size() && !row.cells[column].empty()) continue;
      fail(file_and_line(path, row.line), fmt::format("column {} is empty", column + 1),
           "fill it in or delete the row; --columns chooses other columns, and --skip passes over "
           "lines at the top");
    }
    pairs.push_back({std::move(row.cells[columns[0]]), std::move(row.cells[columns[1]]), row.line});
  }
  if (!had_named_header) check_no_header(pairs, path, options);
  return pairs;
}

std::vector<SentencePair> read_pairs(const std::string& path, const ReadOptions& options) {
  return parse_pairs(read_text(path, options.encoding), path, options);
}

std::vector<SentencePair> read_parallel(const std::string& source_path,
                                        const std::string& target_path,
                                        const ReadOptions& options) {
  if (!options.delimiter.empty() || !options.columns.empty() || !options.quotes.empty()) {
    fail("--source and --target", "parallel files have one sentence a line, and no columns",
         "--delimiter, --columns and --quotes go with --pairs");
  }
  auto sources = split_sentences(read_text(source_path, options.encoding), source_path);
  auto targets = split_sentences(read_text(target_path, options.encoding), target_path);

  // A line that is blank on one side is either a lost sentence or shifts all that follow it.
  const std::size_t shorter = std::min(sources.size(), targets.size());
  std::vector<SentencePair> pairs;
  std::string lone_blank;
  for (std::size_t i = lines_to_skip(options); i < shorter && lone_blank.empty(); ++i) {
    if (sources[i].empty() != targets[i].empty()) {
      lone_blank = file_and_line(sources[i].empty() ? source_path : target_path, i + 1);
    } else if (!sources[i].empty()) {
      pairs.push_back({std::move(sources[i]), std::move(targets[i]), i + 1});
    }
  }
  if (sources.size() != targets.size()) {
    fail(source_path,
         fmt::format("has {} lines, but {} has {}", sources.size(), target_path, targets.size()),
         lone_blank.empty() ? "line n of one file must translate line n of the other"
                            : fmt::format("{} is blank in that file only", lone_blank));
  }
  if (!lone_blank.empty()) {
    fail(lone_blank, "the line is blank, but the other file has a sentence there",
         "fill it in, or delete the line from both files");
  }
  check_not_empty(pairs.empty(), source_path, options);
  check_no_header(pairs, source_path, options);
  return pairs;
}

std::string describe_pairs(const std::vector<SentencePair>& pairs) {
  if (pairs.empty()) return "Read no pairs";
  return fmt::format("Read {} pair{}; the first, at line {}: {} → {}", pairs.size(),
                     pairs.size() == 1 ? "" : "s", pairs[0].line, excerpt(pairs[0].source, 100),
                     excerpt(pairs[0].target, 100));
}

}  // namespace gradus
