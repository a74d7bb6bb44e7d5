#include <nlohmann/json.hpp>

#include "cli/folder/history.hpp"
#include "cli/folder/model_folder.hpp"
#include "tests/cli/run_gradus.hpp"

using namespace gradus;

TEST_CASE("with the default settings, each toy task is learned, shown, saved and used") {
  const Terminal terminal;
  const std::string task = GENERATE("copy", "reverse");
  const std::string model = "runs/" + task;
  const Outcome trained = terminal.run("train " + task);
  REQUIRE(trained.status == 0);
  CHECK_THAT(trained.out, ContainsSubstring("Training loss") && ContainsSubstring("Exact match") &&
                              ContainsSubstring("Encoder-decoder attention") &&
                              ContainsSubstring("Saved the model in " + model));
  CHECK((trained.out + trained.err).find_first_of("\x1b\r") == std::string::npos);

  const std::string answer = task == "copy" ? "3 7 4\n" : "4 7 3\n";
  for (const char* way : {"", " --beam 4", " --temperature 0", " --temperature 0.1"}) {
    CHECK(terminal.gradus("predict " + model + " '3 7 4'" + way) == answer);
  }
  terminal.write("lines",
                 "\xEF\xBB\xBF"
                 "3 7 4\r\n\r\n 3  7 4");
  CHECK(terminal.gradus("predict " + model + " < lines") == answer + "\n" + answer);

  const auto scores = nlohmann::json::parse(terminal.gradus("evaluate --json " + model));
  CHECK(scores["examples"] == 1000);
  CHECK(scores["exact_match"] >= 0.999);

  const Model loaded = load_model(terminal / model);
  const History history = load_history(terminal / model, *loaded.network);
  REQUIRE(history.snapshots.size() == 21);
  CHECK(history.snapshots.front().step == 0);
  CHECK(history.snapshots.back().step == std::ssize(history.losses));
}

TEST_CASE("what cannot be done gets one line that names the cause") {
  const Terminal terminal;
  terminal.gradus("train copy --steps 2 --out toy");
  terminal.write("pairs.tsv", mirrored_pairs());
  terminal.write("two", "a\nb\n");
  terminal.write("three", "a\nb\nc\n");
  std::string digits;
  for (int i = 0; i < 1025; ++i) digits += "1 ";
  terminal.write("long.tsv", mirrored_pairs() + digits + "\tb\n");
  const std::pair<std::string, std::string> cases[] = {
      {"predict toy '3 x 4'", "unknown symbol 'x'"},
      {"predict toy '37'", "unknown symbol '37'"},
      {"predict toy \"$(printf '\\033[2J')\"", "'\\x1b[2J'"},
      {"predict toy ' '", "is empty"},
      {"predict toy 3 7 4", "quotes"},
      {"predict toy '" + digits + "'", "the limit is 1024"},
      {"predict toy 1 --beam 0", "--beam"},
      {"predict toy 1 --temperature -1", "--temperature"},
      {"predict toy 1 --temperature nan", "--temperature"},
      {"predict toy 1 --temperature 1 --beam 2", "cannot be combined"},
      {"predict nowhere 1", "nowhere: no such folder"},
      {"predict . 1", "no config.json"},
      {"predict", "MODEL"},
      {"evaluate toy --pairs pairs.tsv", "--pairs: does not apply"},
      {"frobnicate", "frobnicate"},
      {"train sort", "sort"},
      {"train copy --stepps 3", "--stepps"},
      {"train copy --steps 0", "--steps"},
      {"train copy --steps 1e3", "--steps"},
      {"train copy --seed -1", "--seed"},
      {"train copy --threads 0", "--threads"},
      {"train copy --heads 5", "5 heads do not divide"},
      {"train copy --model perceptron", "perceptron"},
      {"train copy --d-model 8192 --layers 100", "parameters"},
      {"train copy --out two", "two: cannot be made a folder"},
      {"train translate", "--pairs"},
      {"train translate --source two", "--target"},
      {"train translate --source two --target three", "three"},
      {"train translate --pairs missing.tsv", "missing.tsv"},
      {"train translate --pairs long.tsv", "long.tsv:344"},
      {"train translate --pairs pairs.tsv --valid-source two", "--valid-target"},
      {"train generate --text pairs.tsv --vocabulary 500", "--tokenizer characters"},
      {"train translate --pairs pairs.tsv --epochs 1 --steps 1", "cannot be combined"}};
  for (const auto& [arguments, cause] : cases) {
    CHECK_THAT(terminal.error(arguments), ContainsSubstring(cause));
  }
  CHECK_FALSE(terminal.has("runs"));
}

TEST_CASE("predict warns of a long input, and answers the lines before a bad one") {
  const Terminal terminal;
  terminal.gradus("train copy --steps 2 --out toy");
  const Outcome longer = terminal.run("predict toy '1 2 3 4 5 6 7 8 9 0 1 2 3'");
  CHECK(longer.status == 0);
  CHECK_THAT(longer.out, EndsWith("\n"));
  CHECK_THAT(longer.err, ContainsSubstring("longer than any input in training (12)"));

  terminal.write("lines", "1\n2\nthree\n4\n");
  CHECK_THAT(terminal.error("predict toy < lines"), ContainsSubstring("line 3: unknown symbol"));
  const std::string answers = terminal.read("out");
  CHECK(std::count(answers.begin(), answers.end(), '\n') == 2);
}

TEST_CASE("a translator learns from a file of pairs, and is measured on others") {
  const Terminal terminal;
  terminal.write("pairs.tsv", mirrored_pairs());
  const Outcome trained =
      terminal.run(small_translator + "--steps 600 --learning-rate 6e-3 --out m");
  REQUIRE(trained.status == 0);
  CHECK_THAT(trained.err, StartsWith("Read 343 pairs") && ContainsSubstring("Holding out 34"));
  CHECK_THAT(terminal.read("m/log.csv"),
             StartsWith("step,learning_rate,training_loss,validation_loss,") &&
                 ContainsSubstring("\n600,"));
  CHECK(terminal.gradus("predict m ' two  five one and'") == "und eins fünf zwei\n");
  CHECK_THAT(terminal.gradus("info m"), ContainsSubstring("translate"));

  terminal.write("en", "one two three and\nsix five four and\n");
  terminal.write("de", "und drei zwei eins\nund vier fünf sieben\n");
  const auto scores =
      nlohmann::json::parse(terminal.gradus("evaluate m --source en --target de --json"));
  CHECK(scores["exact_match"] == 0.5);
  CHECK(scores["bleu"].get<double>() ==
        Approx(100 * std::pow(7. / 8 * 5. / 6 * 3. / 4 * 1. / 2, 0.25)));
}

TEST_CASE("every tokenizer trains, even on a single pair") {
  const Terminal terminal;
  terminal.write("pairs.tsv", "a black cat\t一只黑猫\n");
  const std::string kind = GENERATE("bpe", "words", "characters");
  terminal.gradus(small_translator + "--out m --learning-rate 6e-3 --tokenizer " + kind);
  CHECK(terminal.gradus("predict m 'a black cat'") == "一只黑猫\n");
  const Outcome unseen = terminal.run("predict m 'a dog'");
  CHECK(unseen.status == 0);
  CHECK((unseen.err.find("<unk>") == std::string::npos) == (kind == "bpe"));
}
