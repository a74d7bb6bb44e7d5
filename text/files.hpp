// From the bytes of a user's file, or of a line they typed, to text that we can trust to be UTF-8.
// Read next: pairs.hpp, which reads sentences with their translations.
#pragma once

#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gradus {

inline constexpr std::size_t max_text_file_bytes = std::size_t{512} << 20;
inline constexpr std::size_t max_lines = 10'000'000;  // of a file read as sentences
inline constexpr std::size_t max_line_bytes = 100'000;

// A whole file as UTF-8 in NFC, with "\n" for every kind of line end. A byte-order mark names the
// file's encoding; without one, `encoding` does, and without that it is UTF-8.
std::string read_text(const std::string& path, const std::string& encoding = "");

// The lines of a file that are not blank, each through clean_sentence().
std::vector<std::string> read_sentences(const std::string& path, const std::string& encoding = "");

// The next line of standard input, without its line end and through checked_text(), or nothing
// at the end of the input. `line_number` is for messages.
std::optional<std::string> read_input_line(std::size_t line_number, std::FILE* input = stdin);

// Typed text exactly as it is, less a byte-order mark: for prompts, in which every space counts.
// Refuses what is not UTF-8 or is too long, in a message that starts with `where`.
std::string checked_text(std::string_view bytes, std::string_view where);

// Checked text in the form that a translator is trained on: NFC, no white space at either end, and
// one space for each run of spaces, tabs and line breaks.
std::string clean_sentence(std::string_view bytes, std::string_view where);

// The steps of the functions above.
std::string decode_text(std::string_view bytes, const std::string& path,
                        const std::string& encoding = "");
// One for each line, blank or not, up to the last that is not blank.
std::vector<std::string> split_sentences(std::string_view text, const std::string& path);
void check_line_count(std::string_view text, const std::string& path);
// "pairs.tsv:12", as messages name a line.
std::string file_and_line(const std::string& path, std::size_t line_number);

}  // namespace gradus
