// Nothing is lost: whatever stops a run, it goes on to the same bits, and no model is destroyed.

#include <csignal>
#include <map>

#include "autograd/random.hpp"
#include "tests/cli/run_gradus.hpp"

namespace {

// Dropout, shuffling, several validations and, for the toy, snapshots.
const std::string translation_run = small_translator + "--steps 230 ";
const std::string toy_run = "train reverse --steps 230 --dropout 0.1 --seed 3 ";

// Hashes, so that a failure does not print megabytes.
std::map<std::string, std::size_t> files_in(const Terminal& terminal, const std::string& folder) {
  std::map<std::string, std::size_t> files;
  for (const auto& entry : std::filesystem::directory_iterator(terminal / folder)) {
    const std::string name = entry.path().filename();
    files[name] = std::hash<std::string>()(terminal.read(folder + "/" + name));
  }
  return files;
}

// A run has saved some steps once its checkpoint holds more than the plan.
pid_t start_and_wait_for_checkpoint(const Terminal& terminal, const std::string& arguments) {
  const pid_t child = terminal.start(arguments + " --out m --checkpoint-every 0");
  terminal.wait_until([&] { return terminal.read("m/checkpoint.safetensors").size() > 10'000; });
  return child;
}

}  // namespace

TEST_CASE("after kill -9 at any moment the model loads, and resuming gives the same bits") {
  const Terminal terminal;
  terminal.write("pairs.tsv", mirrored_pairs());
  const std::string run = GENERATE(translation_run, toy_run);
  terminal.gradus(run + "--out unbroken");

  gradus::Random random(1);
  int kills = 0;
  for (; kills < 12; ++kills) {
    const std::string before = terminal.read("m/checkpoint.safetensors");
    const pid_t child = terminal.start(run + "--out m --resume --checkpoint-every 0");
    if (kills > 1) {  // the first two may strike before anything is saved
      terminal.wait_until([&] {
        return terminal.read("m/checkpoint.safetensors") != before ||
               terminal.read("err").find("finished") != std::string::npos;
      });
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random.integer(60'000)));
    kill(child, SIGKILL);
    if (terminal.wait(child).status == 0) break;
    if (terminal.has("m/config.json")) terminal.gradus("predict m 1");
  }
  CHECK(kills > 2);
  terminal.gradus(run + "--out m --resume");
  CHECK(files_in(terminal, "m") == files_in(terminal, "unbroken"));
}

TEST_CASE("Ctrl-C saves, and the command that it names finishes the run from anywhere") {
  const Terminal terminal;
  terminal.write("pairs.tsv", mirrored_pairs());
  terminal.gradus(translation_run + "--out unbroken");
  const pid_t child = start_and_wait_for_checkpoint(terminal, translation_run);
  kill(child, SIGINT);
  const Outcome stopped = terminal.wait(child);
  CHECK(stopped.status == 130);
  CHECK_THAT(stopped.err, EndsWith("gradus train translate --out m --resume\n"));
  CHECK_THAT(terminal.run("predict m one").err, ContainsSubstring("unfinished"));

  const std::string resume = "train translate --out m --resume ";
  CHECK_THAT(terminal.error(resume + "--steps 999"), ContainsSubstring("another --steps"));
  CHECK_THAT(terminal.error(resume + "--batch-size 7"), ContainsSubstring("another --batch-size"));
  CHECK_THAT(terminal.error("train copy --out m --resume"), ContainsSubstring("another task"));
  terminal.write("pairs.tsv", mirrored_pairs() + "one and\tund eins\n");
  CHECK_THAT(terminal.error(resume), ContainsSubstring("the data has changed"));
  terminal.write("pairs.tsv", mirrored_pairs());

  // With fewer threads too, since the run keeps its shares.
  REQUIRE(terminal.run("train translate --out . --resume --threads 1", "cd m").status == 0);
  CHECK(files_in(terminal, "m") == files_in(terminal, "unbroken"));
  CHECK_THAT(terminal.run(resume).err, ContainsSubstring("has finished already"));
}

TEST_CASE("a full disk stops the run, and leaves its last checkpoint") {
  const Terminal terminal;
  terminal.gradus(toy_run + "--out unbroken");
  // Checkpoints grow with each snapshot, so the limit, in blocks, is met in the middle of the run.
  CHECK_THAT(terminal.error(toy_run + "--out m --checkpoint-every 0", "ulimit -f 1500"),
             ContainsSubstring("cannot be written") && ContainsSubstring("--resume"));
  terminal.gradus("predict m 1");
  terminal.gradus("train reverse --out m --resume");
  CHECK(files_in(terminal, "m") == files_in(terminal, "unbroken"));
}

TEST_CASE("a model is replaced only when asked, and only by a finished one") {
  const Terminal terminal;
  terminal.write("pairs.tsv", mirrored_pairs());
  terminal.gradus(small_translator + "--steps 2 --out m");
  terminal.write("m/notes.txt", "mine");
  auto old = files_in(terminal, "m");
  CHECK_THAT(terminal.error(toy_run + "--out m"), ContainsSubstring("--overwrite"));
  CHECK(files_in(terminal, "m") == old);

  const auto old_model_is_whole = [&] {
    auto now = files_in(terminal, "m");
    return std::all_of(old.begin(), old.end(), [&](const auto& file) {
      return file.first == "checkpoint.safetensors" || now[file.first] == file.second;
    });
  };
  for (const std::string rate : {"30", "1e6"}) {
    CHECK_THAT(terminal.error(toy_run + "--out m --overwrite --learning-rate " + rate),
               ContainsSubstring("diverged"));
    CHECK(old_model_is_whole());
  }
  const pid_t child = start_and_wait_for_checkpoint(terminal, toy_run + "--overwrite");
  kill(child, SIGSTOP);
  CHECK_THAT(terminal.error(toy_run + "--out m --overwrite"), ContainsSubstring("another run"));
  kill(child, SIGKILL);
  terminal.wait(child);
  CHECK(old_model_is_whole());

  terminal.gradus("train reverse --out m --resume");
  terminal.gradus(toy_run + "--out unbroken");
  CHECK(files_in(terminal, "m")["model.safetensors"] ==
        files_in(terminal, "unbroken")["model.safetensors"]);
  CHECK_FALSE(terminal.has("m/tokenizer.json"));
  CHECK(terminal.read("m/notes.txt") == "mine");
}

TEST_CASE("a page replaces an earlier page, and no other file") {
  const Terminal terminal;
  terminal.gradus("train copy --steps 2 --out m");
  terminal.gradus("explain m 1 --html page.html");
  const std::size_t first_size = terminal.read("page.html").size();
  terminal.gradus("explain m '1 2 3 4 5 6' --html page.html");
  CHECK(terminal.read("page.html").size() != first_size);

  terminal.write("index.html", "<p>mine");
  CHECK_THAT(terminal.error("explain m 1 --html index.html"), ContainsSubstring("exists"));
  CHECK(terminal.read("index.html") == "<p>mine");
  CHECK_THAT(terminal.error("explain m 1 --html m/config.json"), ContainsSubstring(".html"));
}

TEST_CASE("without --out each run gets a new folder, and only the seed changes the bits") {
  const Terminal terminal;
  for (const std::string seed : {"1", "1", "2"})
    terminal.gradus("train copy --steps 9 --seed " + seed);
  CHECK(files_in(terminal, "runs/copy") == files_in(terminal, "runs/copy-2"));
  CHECK(files_in(terminal, "runs/copy")["model.safetensors"] !=
        files_in(terminal, "runs/copy-3")["model.safetensors"]);
  CHECK_THAT(terminal.run("train copy --resume").err,
             ContainsSubstring("runs/copy-3 has finished"));
}
