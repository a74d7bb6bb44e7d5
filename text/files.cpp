#include "text/files.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>

#include "autograd/error.hpp"
#include "text/terminal.hpp"
#include "text/unicode.hpp"

namespace gradus {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// Converts as far as the bytes are valid, and says whether that was to the end.
bool convert(std::string_view bytes, const std::string& encoding, std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) {
    fail("--encoding", fmt::format("{} is not an encoding that ICU knows", excerpt(encoding)),
         "common ones are utf-8, utf-16le, windows-1252, gb18030 and shift_jis");
  }
  if (bytes.empty()) return true;

  // ICU goes through UTF-16, in `pivot`, and stops each time that `chunk` is full.
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  std::array<char, 4096> chunk{};
  const char* read = bytes.data();
  do {
    status = U_ZERO_ERROR;
    char* written = chunk.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &written, chunk.data() + chunk.size(), &read,
                   bytes.data() + bytes.size(), pivot.data(), &pivot_read, &pivot_written,
                   pivot.data() + pivot.size(), /*reset=*/false, /*flush=*/true, &status);
    text.append(chunk.data(), written);
  } while (status == U_BUFFER_OVERFLOW_ERROR);
  return U_SUCCESS(status);
}

// Windows ends a line with "\r\n", and old Macs with "\r".
std::string with_line_feeds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  char previous = 0;
  for (const char byte : text) {
    if (byte != '\n' || previous != '\r') result += byte == '\r' ? '\n' : byte;
    previous = byte;
  }
  return result;
}

}  // namespace

std::string file_and_line(const std::string& path, std::size_t line_number) {
  return fmt::format("{}:{}", printable(path), line_number);
}

std::string read_file_bytes(const std::string& path, std::size_t max_bytes) {
  const auto check_size = [&](std::size_t size) {
    if (size <= max_bytes) return;
    fail(printable(path), fmt::format("the file is over the limit of {} MiB", max_bytes >> 20));
  };
  const auto fail_to_read = [&] {
    const std::string cause = std::strerror(errno);
    fail(printable(path), "cannot read the file: " + cause);
  };
  std::error_code has_no_size;  // a pipe, for one
  const std::size_t size = std::filesystem::file_size(path, has_no_size);
  if (!has_no_size) check_size(size);

  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_to_read();
  std::string bytes;
  std::array<char, 1 << 16> chunk{};
  while (!std::feof(file.get())) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get())) fail_to_read();
    check_size(bytes.size());
  }
  return bytes;
}

std::string decode_text(std::string_view bytes, const std::string& path,
                        const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t mark_length = 0;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()),
                                                   &mark_length, &status);
  std::string name = encoding.empty() ? "UTF-8" : encoding;
  if (marked != nullptr) name = marked;

  std::string text;
  const bool is_valid = convert(bytes.substr(mark_length), name, text);
  text = with_line_feeds(text);
  const std::size_t zero = text.find('\0');
  if (!is_valid || zero != std::string::npos) {
    const std::string_view good = std::string_view(text).substr(0, zero);
    fail(file_and_line(path, 1 + std::count(good.begin(), good.end(), '\n')),
         fmt::format("this is not {} text: it holds {}", printable(name),
                     zero == std::string::npos ? "bytes that spell no character" : "a zero byte"),
         "name the file's encoding, as in --encoding windows-1252 or --encoding utf-16le; save a "
         "workbook as CSV, and unpack an archive");
  }
  try {
    return unicode::nfc(text);
  } catch (const Error& error) {
    fail(printable(path), error.what());
  }
}

std::string read_text(const std::string& path, const std::string& encoding) {
  std::string text = decode_text(read_file_bytes(path, max_text_file_bytes), path, encoding);
  if (text.find_first_not_of(" \t\n") == std::string::npos) {
    fail(printable(path), "the file is empty");
  }
  return text;
}

std::string checked_text(std::string_view bytes, std::string_view where) {
  if (bytes.size() > max_line_bytes) {
    fail(where, fmt::format("the line is over the limit of {} bytes", max_line_bytes),
         "put each sentence or paragraph on a line of its own");
  }
  if (!unicode::is_valid(bytes) || bytes.find('\0') != std::string_view::npos) {
    fail(where, fmt::format("{} is not UTF-8 text", excerpt(bytes)),
         "convert it first, as in: iconv -f windows-1252 -t utf-8, or iconv -f utf-16 -t utf-8");
  }
  if (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  return std::string(bytes);
}

std::string clean_sentence(std::string_view bytes, std::string_view where) {
  const std::string text = checked_text(bytes, where);
  std::string sentence;
  std::size_t visible_length = 0;
  for (std::size_t position = 0; position < text.size();) {
    const char32_t character = unicode::next(text, position);
    if (character == U'\uFEFF') continue;  // a byte-order mark, left where files were joined
    if (!unicode::is_space(character)) {
      unicode::append(sentence, character);
      visible_length = sentence.size();
    } else if (character > 0x7F && !sentence.empty()) {
      unicode::append(sentence, character);  // a no-break or wide space is part of the spelling
    } else if (!sentence.empty() && sentence.back() != ' ') {
      sentence += ' ';
    }
  }
  sentence.resize(visible_length);
  return unicode::nfc(sentence);
}

void check_line_count(std::string_view text, const std::string& path) {
  if (static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n')) <= max_lines) return;
  fail(printable(path), fmt::format("the file is over the limit of {} lines", max_lines));
}

std::vector<std::string> split_sentences(std::string_view text, const std::string& path) {
  check_line_count(text, path);
  std::vector<std::string> lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string where = file_and_line(path, lines.size() + 1);
    lines.push_back(clean_sentence(text.substr(start, end - start), where));
    start = end + 1;
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

std::vector<std::string> read_sentences(const std::string& path, const std::string& encoding) {
  std::vector<std::string> lines = split_sentences(read_text(path, encoding), path);
  std::erase(lines, "");
  return lines;
}

std::optional<std::string> read_input_line(std::size_t line_number, std::FILE* input) {
  const std::string where = file_and_line("standard input", line_number);
  std::string line;
  int byte = std::getc(input);
  // One byte past the limit is enough to refuse the line.
  while (byte != EOF && byte != '\n' && byte != '\r' && line.size() <= max_line_bytes) {
    line += static_cast<char>(byte);
    byte = std::getc(input);
  }
  if (byte == '\r') {  // a line ends with "\r\n", or with "\r" alone
    if (const int next = std::getc(input); next != '\n') std::ungetc(next, input);
  }
  if (std::ferror(input)) fail(where, std::strerror(errno));
  if (byte == EOF && line.empty()) return std::nullopt;
  return checked_text(line, where);
}

}  // namespace gradus
