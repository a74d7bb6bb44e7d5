// Splits CSV and tab-separated text into rows of cells. pairs.hpp picks sentences from them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gradus {

struct TableRow {
  std::size_t line = 0;            // where the row starts in its file, counted from 1
  std::vector<std::string> cells;  // each through clean_sentence()
};

struct TableFormat {
  char delimiter = '\t';
  std::size_t skip = 0;  // lines above the table
  std::string quotes;    // "csv", "keep", or empty: see ReadOptions in pairs.hpp
};

// The rows that hold anything.
std::vector<TableRow> split_table(std::string_view text, const std::string& path,
                                  const TableFormat& format);

// Whether two cells are nothing but the usual names of columns: "source", "German text", "de".
bool are_column_names(std::string_view first, std::string_view second);

}  // namespace gradus
