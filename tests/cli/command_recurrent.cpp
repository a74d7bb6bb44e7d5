#include "tests/cli/run_gradus.hpp"

TEST_CASE("every recurrent model trains, and works with every command") {
  const std::string model = GENERATE("lstm", "gru", "lstm-no-attention", "gru-no-attention");
  const Terminal terminal;
  terminal.gradus("train reverse --max-length 5 --steps 400 --out m --model " + model);
  CHECK(terminal.gradus("predict m '3 7 4'") == "4 7 3\n");
  CHECK(terminal.gradus("predict m '3 7 4' --beam 3") == "4 7 3\n");
  CHECK_THAT(terminal.gradus("evaluate m --json"), ContainsSubstring("exact_match"));
  CHECK_THAT(terminal.gradus("info m"), ContainsSubstring(model + ": layers 1+1"));
  const std::string explained = terminal.gradus("explain m '3 7 4' --html page.html");
  CHECK((explained.find("cross_attention") == std::string::npos) == model.ends_with("attention"));
}

TEST_CASE("a GRU learns to translate") {
  const Terminal terminal;
  terminal.write("pairs.tsv", mirrored_pairs());
  terminal.gradus(small_translator + "--model gru --tokenizer words --steps 800 --out m");
  CHECK(terminal.gradus("predict m 'one two three and'") == "und drei zwei eins\n");
}

TEST_CASE("a size that a recurrent model cannot have is refused") {
  const Terminal terminal;
  for (const auto& [options, cause] : {std::pair{"gru --d-ff 64", "--d-ff"},
                                       {"lstm --norm pre", "--norm"},
                                       {"gru-no-attention --heads 2", "--heads"},
                                       {"gru --d-model 33", "even d_model"}}) {
    CHECK_THAT(terminal.error(std::string("train copy --out m --model ") + options),
               ContainsSubstring(cause));
    CHECK(!terminal.has("m/config.json"));
  }
}
