#include "nn/files/json.hpp"

#include "autograd/error.hpp"
#include "autograd/inspect/terminal.hpp"

namespace gradus {
namespace {

// The parser's callback could do this, but takes quadratic time on a list of objects.
void check_nesting(std::string_view text, const std::string& path) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '\\') ++i;
    if (letter == '"') in_string = !in_string;
    if (in_string) continue;
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (depth > max_json_depth)
      fail(path, "is not JSON that Gradus reads: it is nested too deeply");
  }
}

}  // namespace

nlohmann::json parse_json_object(std::string_view text, const std::string& path) {
  check_nesting(text, path);
  nlohmann::json parsed;
  try {
    parsed = nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception...] what is wrong"
    fail(path, "is not JSON, or is cut short: " +
                   terminal::printable(message.substr(message.find(' ') + 1, 200)));
  }
  if (!parsed.is_object()) fail(path, "is not a JSON object");
  return parsed;
}

}  // namespace gradus
