// Any bytes as a tokenizer.json give a tokenizer that works, or an Error.
// Start it from the files in tests/fixtures/text/.
#include "text/tokenizer.hpp"

#include <cstdint>
#include <cstdlib>

#include "autograd/error.hpp"
#include "text/unicode.hpp"

using namespace gradus;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const std::string json(reinterpret_cast<const char*>(data), size);
    const Tokenizer tokenizer = Tokenizer::from_json(json);
    const std::string text = "It's  a [MASK] <mask> café 猫\n" + json.substr(size / 2, 100);
    const std::vector<int> ids = tokenizer.add_special_tokens(tokenizer.encode(text));
    for (const int id : ids) {
      if (id < 0 || id >= tokenizer.size()) std::abort();
    }
    if (!unicode::is_valid(tokenizer.decode(ids))) std::abort();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
