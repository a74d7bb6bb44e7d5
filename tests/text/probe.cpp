// The text library as a command, for the scripts that compare it with Hugging Face's tokenizers.
//   text_probe train KIND SIZE special|mask|plain TEXTS.json    prints a tokenizer.json
//   text_probe encode TOKENIZER.json TEXTS.json                 prints ids, decodings and times
// TEXTS.json is a list of strings.
#include <ctime>
#include <nlohmann/json.hpp>

#include "autograd/format.hpp"
#include "nn/files/whole_file.hpp"
#include "text/files.hpp"
#include "text/tokenizer.hpp"

using namespace gradus;
using Json = nlohmann::json;

namespace {

std::vector<std::string> read_texts(const std::string& path) {
  return Json::parse(read_file_bytes(path, max_text_file_bytes));
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

Json encode(const std::string& path, const std::vector<std::string>& texts) {
  const double start = cpu_seconds();
  const Tokenizer tokenizer = Tokenizer::load(path);
  const double loaded = cpu_seconds();
  std::vector<std::vector<int>> encodings;
  encodings.reserve(texts.size());
  for (const std::string& text : texts) {
    encodings.push_back(tokenizer.add_special_tokens(tokenizer.encode(text)));
  }
  Json result = {{"load_seconds", loaded - start}, {"encode_seconds", cpu_seconds() - loaded}};
  result["ids"] = encodings;
  for (const std::vector<int>& ids : encodings) result["decoded"].push_back(tokenizer.decode(ids));
  return result;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) == "train") {
    const TokenizerOptions options = {.kind = tokenizer_kind(arguments.at(1)),
                                      .vocabulary_size = std::stoi(arguments.at(2)),
                                      .special_tokens = arguments.at(3) != "plain",
                                      .mask_token = arguments.at(3) == "mask"};
    fmt::print("{}", train_tokenizer(read_texts(arguments.at(4)), options).json());
  } else {
    fmt::print("{}", encode(arguments.at(1), read_texts(arguments.at(2))).dump());
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
