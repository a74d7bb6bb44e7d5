#include "text/files.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "autograd/error.hpp"
#include "nn/files/whole_file.hpp"
#include "text/terminal.hpp"
#include "text/unicode.hpp"

namespace gradus {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// ICU calls this at bytes that spell no character. No text holds a zero, so one marks the place.
void write_zero(const void* /*context*/, UConverterToUnicodeArgs* output, const char* /*bytes*/,
                int32_t /*length*/, UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // the converter is only being reset or closed
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(output, u"\0", 1, 0, status);
}

std::string to_utf8(std::string_view bytes, const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(from.getAlias(), write_zero, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status)) {
    fail("--encoding", fmt::format("{} is not an encoding that ICU knows", excerpt(encoding)),
         "common ones are utf-8, utf-16le, windows-1252, gb18030 and shift_jis");
  }
  const icu::UnicodeString decoded(bytes.data(), static_cast<int32_t>(bytes.size()),
                                   from.getAlias(), status);
  if (U_FAILURE(status)) fail("decoding text", u_errorName(status));
  std::string text;
  decoded.toUTF8String(text);
  return text;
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
  return fmt::format("{}:{}", path, line_number);
}

std::string decode_text(std::string_view bytes, const std::string& path,
                        const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(bytes.size()),
                                                   nullptr, &status);
  std::string name = encoding.empty() ? "UTF-8" : encoding;
  if (marked != nullptr) name = marked;

  std::string text = with_line_feeds(to_utf8(bytes, name));
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  if (const auto zero = std::find(text.begin(), text.end(), '\0'); zero != text.end()) {
    fail(
        file_and_line(path, 1 + std::count(text.begin(), zero, '\n')),
        fmt::format("this is not {} text: it holds a zero byte, or bytes that spell nothing", name),
        "name the file's encoding, as in --encoding windows-1252 or --encoding utf-16le; save a "
        "workbook as CSV, and unpack an archive");
  }
  try {
    return unicode::nfc(text);
  } catch (const Error& error) {
    fail(path, error.summary);
  }
}

std::string read_text(const std::string& path, const std::string& encoding) {
  std::string text = decode_text(read_file_bytes(path, max_text_file_bytes), path, encoding);
  if (text.find_first_not_of(" \t\n") == std::string::npos) {
    fail(path, "the file is empty");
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
  fail(path, fmt::format("the file is over the limit of {} lines", max_lines));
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
