#include "text/table.hpp"

#include <algorithm>
#include <utility>

#include "autograd/error.hpp"
#include "text/files.hpp"
#include "text/terminal.hpp"

namespace gradus {
namespace {

constexpr auto nowhere = std::string_view::npos;

// Walks through the text once, a cell at a time.
class CellReader {
 public:
  CellReader(std::string_view text, const std::string& path, const TableFormat& format)
      : rest_(text), path_(path), delimiter_(format.delimiter) {
    while (line_ <= format.skip && !rest_.empty()) take(std::min(rest_.find('\n'), size() - 1) + 1);
  }

  std::vector<TableRow> rows(bool unwrap_quotes) {
    std::vector<TableRow> rows;
    while (!rest_.empty()) {
      TableRow row{line_, {}};
      const std::string where = file_and_line(path_, line_);
      const std::size_t size_before = size();
      do {
        while (rest_.starts_with(' ') && delimiter_ != ' ') take(1);
        const bool is_wrapped = unwrap_quotes && rest_.starts_with('"');
        row.cells.push_back(clean_sentence(is_wrapped ? quoted_cell(where) : plain_cell(), where));
        if (size_before - size() > max_line_bytes) {
          fail(where, fmt::format("the row is over the limit of {} bytes", max_line_bytes));
        }
      } while (!rest_.empty() && take(1) != "\n");
      const auto is_empty = [](const std::string& cell) { return cell.empty(); };
      if (!std::all_of(row.cells.begin(), row.cells.end(), is_empty)) {
        rows.push_back(std::move(row));
      }
    }
    return rows;
  }

 private:
  std::size_t size() const { return rest_.size(); }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_ += std::count(taken.begin(), taken.end(), '\n');
    return taken;
  }

  std::string plain_cell() {
    return std::string(take(rest_.find_first_of(std::string{delimiter_, '\n'})));
  }

  // Between quotes, delimiters and line breaks are text, and "" stands for one quote.
  std::string quoted_cell(const std::string& where) {
    const std::string hint =
        "if another character separates the columns, name it with --delimiter; if the quotes "
        "belong to the sentences, add --quotes keep";
    std::string cell;
    take(1);
    while (true) {
      const std::size_t quote = rest_.find('"');
      if (quote == nowhere) fail(where, "a quote opens a cell and is never closed", hint);
      cell += take(quote);
      take(1);
      if (!rest_.starts_with('"')) break;
      cell += take(1);
    }
    const std::string after = plain_cell();
    if (after.find_first_not_of(' ') != nowhere) {
      fail(where, fmt::format("{} follows the closing quote of a cell", excerpt(after)), hint);
    }
    return cell;
  }

  std::string_view rest_;
  const std::string& path_;
  char delimiter_;
  std::size_t line_ = 1;
};

// Tab-separated files come in two kinds. In a corpus, a quote is a character like any other. A
// spreadsheet wraps some cells in quotes, as in CSV. Each kind leaves signs that the other cannot.
struct QuoteSigns {
  bool lone_quote = false;      // "Look," she said.    a spreadsheet would have doubled it
  bool needless_wrap = false;   // "Look."              it wraps such a cell only if it wraps all
  bool doubled_quote = false;   // "She said ""look""."
  bool unwrapped_text = false;  // Look.

  void add(std::string_view cell) {
    const bool opens = cell.starts_with('"');
    if (opens) cell.remove_prefix(1);
    const bool closes = cell.ends_with('"');
    if (closes) cell.remove_suffix(1);
    const bool is_wrapped = opens && closes;

    bool has_lone_quote = false;
    for (std::size_t at = cell.find('"'); at != nowhere; at = cell.find('"', at + 2)) {
      if (cell.substr(at, 2) != "\"\"") has_lone_quote = true;
    }
    lone_quote |= has_lone_quote;
    // A single "" proves nothing: it may be where two speeches meet, as in "Why?""Because."
    doubled_quote |= is_wrapped && !has_lone_quote && std::count(cell.begin(), cell.end(), '"') > 2;
    needless_wrap |= is_wrapped && cell.find_first_of("\",;") == nowhere;
    unwrapped_text |= !opens && !closes && cell.find_first_not_of("0123456789.-") != nowhere;
  }
};

// `rows` were read with their quotes kept. Fails where the signs are missing or disagree.
bool quotes_wrap_cells(const std::vector<TableRow>& rows, const std::string& path) {
  QuoteSigns signs;
  std::size_t first_line = 0;
  std::string_view first_quoted;
  for (const TableRow& row : rows) {
    for (const std::string& cell : row.cells) {
      signs.add(cell);
      if (first_quoted.empty() && cell.starts_with('"')) {
        first_line = row.line;
        first_quoted = cell;
      }
    }
  }
  if (first_quoted.empty()) return false;
  const bool from_corpus = signs.lone_quote || (signs.needless_wrap && signs.unwrapped_text);
  const bool from_spreadsheet = signs.doubled_quote || (!signs.unwrapped_text && !signs.lone_quote);
  if (from_corpus != from_spreadsheet) return from_spreadsheet;
  fail(file_and_line(path, first_line),
       fmt::format("the quotes in {} may belong to the sentence, or only wrap the cell",
                   excerpt(first_quoted)),
       "add --quotes csv if a spreadsheet wrote the file, or --quotes keep if they are text");
}

}  // namespace

std::vector<TableRow> split_table(std::string_view text, const std::string& path,
                                  const TableFormat& format) {
  check_line_count(text, path);
  if (!format.quotes.empty() && format.quotes != "csv" && format.quotes != "keep") {
    fail("--quotes", fmt::format("{} is neither csv nor keep", excerpt(format.quotes)));
  }
  if (format.quotes.empty() && format.delimiter == '\t') {
    std::vector<TableRow> rows = CellReader(text, path, format).rows(/*unwrap_quotes=*/false);
    if (!quotes_wrap_cells(rows, path)) return rows;
  }
  return CellReader(text, path, format).rows(/*unwrap_quotes=*/format.quotes != "keep");
}

}  // namespace gradus
