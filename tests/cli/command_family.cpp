#include <nlohmann/json.hpp>

#include "tests/cli/run_gradus.hpp"

namespace {

std::string repeated_text(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

const std::string published_models = GRADUS_FIXTURES "/family/";

}  // namespace

TEST_CASE("a GPT learns a text, continues it past its context, and is measured") {
  const Terminal terminal;
  terminal.write("text", repeated_text("café 猫 one two\r\n", 200));
  terminal.gradus(
      "train generate --text text --out gpt --d-model 32 --layers 1 --context 8 --steps 300");

  const std::string line = "café 猫 one two";
  CHECK(terminal.gradus("predict gpt café --temperature 0 --max-tokens 25") ==
        line + "\n" + line + "\n");
  terminal.write("lines", "two\n\ncafe\xCC\x81\n");  // a decomposed accent
  CHECK(terminal.gradus("predict gpt --beam 2 --max-tokens 2 < lines") ==
        "two\\nc\n\ncafe\xCC\x81 猫\n");
  const std::string hot = "predict gpt one --temperature 5 --seed ";
  CHECK(terminal.gradus(hot + "1") == terminal.gradus(hot + "1"));
  CHECK(terminal.gradus(hot + "1") != terminal.gradus(hot + "2"));

  const auto scores =
      nlohmann::json::parse(terminal.gradus("evaluate gpt --text text --held-out --json"));
  CHECK(scores["tokens"] == 299);
  CHECK(scores["loss"] < 0.3);

  terminal.write("short", "too short");
  CHECK_THAT(terminal.error("train generate --text short"), ContainsSubstring("9 bytes"));
  CHECK_THAT(terminal.error("train generate"), ContainsSubstring("--text"));
  CHECK_THAT(terminal.error("predict gpt 'one two one'"), ContainsSubstring("context is 8"));
  CHECK_THAT(terminal.error("predict gpt z"), ContainsSubstring("\"z\""));
  CHECK_THAT(terminal.error("predict gpt one --beam 2 --top-k 3"), ContainsSubstring("--beam"));
}

TEST_CASE("a BERT learns sentences, and fills their gaps from either side") {
  const Terminal terminal;
  terminal.write("text", repeated_text("The cat purrs.\nThe dog barks.\n\n", 100));
  terminal.gradus(
      "train fill --text text --out bert --d-model 32 --layers 1 --batch-size 16 --steps 400");
  terminal.write("lines", "The [MASK] barks.\n \t\n[MASK] cat [MASK].\n");
  CHECK(terminal.gradus("predict bert < lines") == "The dog barks.\n\nThe cat purrs.\n");
  CHECK(nlohmann::json::parse(terminal.gradus("evaluate bert --text text --json"))["loss"] < 0.5);
  CHECK_THAT(terminal.error("predict bert 'The cat'"), ContainsSubstring("[MASK]"));
}

TEST_CASE("the commands take a Hugging Face folder as it is") {
  const Terminal terminal;
  const auto folder = [](const char* name) { return " '" + published_models + name + "' "; };
  CHECK_THAT(terminal.gradus("predict" + folder("gpt2") + "'the cat'"), StartsWith("the cat"));
  CHECK_THAT(terminal.gradus("predict" + folder("bert") + "'The [MASK] sat'"),
             StartsWith("The") && EndsWith(" sat\n") && !ContainsSubstring("[MASK]"));
  CHECK_THAT(terminal.run("predict" + folder("gpt2") + "a --max-tokens 60").err,
             ContainsSubstring("context of 48 is full"));
  CHECK(terminal.gradus("predict" + folder("bart") + "'the cat sat'").size() > 1);
  for (const char* name : {"gpt2", "bert", "bart"}) {
    CHECK_THAT(terminal.gradus("info" + folder(name)), ContainsSubstring("48 tokens"));
    CHECK_THAT(terminal.error("predict" + folder(name) + "'" + repeated_text("a ", 60) + "'"),
               ContainsSubstring("context is 48"));
  }
}
