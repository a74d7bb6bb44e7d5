// Runs the `gradus` command as a user would, in a scratch folder.
#pragma once

#include <fcntl.h>
#include <sys/wait.h>

#include <chrono>
#include <thread>

#include "tests/scratch_folder.hpp"
#include "tests/test.hpp"

struct Outcome {
  int status;  // as a shell gives it: 128 + the signal, if one ended the program
  std::string out;
  std::string err;
};

class Terminal : public ScratchFolder {
 public:
  // `arguments` is shell text, so it may redirect. `before` runs first in the same shell.
  pid_t start(const std::string& arguments, const std::string& before = ":") const {
    const std::string script = "cd '" + *this / "" + "' && exec </dev/null >out 2>err; " + before +
                               "; exec '" GRADUS_COMMAND "' " + arguments;
    const pid_t child = fork();
    if (child == 0) _exit(execl("/bin/sh", "sh", "-c", script.c_str(), nullptr));
    return child;
  }

  Outcome wait(pid_t child) const {
    int status = 0;
    waitpid(child, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("out"),
            read("err")};
  }

  Outcome run(const std::string& arguments, const std::string& before = ":") const {
    return wait(start(arguments, before));
  }

  // The standard output of a command that must work.
  std::string gradus(const std::string& arguments) const {
    const Outcome outcome = run(arguments);
    INFO(arguments << "\n" << outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }

  // The last line of standard error, of a command that must be refused.
  std::string error(const std::string& arguments, const std::string& before = ":") const {
    const Outcome outcome = run(arguments, before);
    INFO(arguments << "\n" << outcome.err);
    REQUIRE((outcome.status == 1 || outcome.status == 2));
    std::string last = outcome.err.substr(outcome.err.rfind('\n', outcome.err.size() - 2) + 1);
    REQUIRE_THAT(last, StartsWith("gradus: "));
    return last;
  }

  bool has(const std::string& name) const { return std::filesystem::exists(*this / name); }

  template <class Condition>
  void wait_until(Condition condition) const {
    for (int waited = 0; !condition(); ++waited) {
      if (waited == 120'000) FAIL("gave up waiting; standard error has: " << read("err"));
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
};

// "one two" and "zwei eins", and so on: a language whose words come in the opposite order.
inline std::string mirrored_pairs() {
  const std::string english[] = {"one", "two", "three", "four", "five", "six", "seven"};
  const std::string german[] = {"eins", "zwei", "drei", "vier", "fünf", "sechs", "sieben"};
  std::string pairs;
  for (int n = 0; n < 7 * 7 * 7; ++n) {
    const int a = n / 49, b = n / 7 % 7, c = n % 7;
    pairs += english[a] + " " + english[b] + " " + english[c] + " and\t";
    pairs += "und " + german[c] + " " + german[b] + " " + german[a] + "\n";
  }
  return pairs;
}

const std::string small_translator =
    "train translate --pairs pairs.tsv --d-model 32 --layers 1 --batch-size 16 ";
