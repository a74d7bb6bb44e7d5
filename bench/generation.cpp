// Times a published model: loading, the prompt, and generation. generation.py runs it beside its
// peers, and explains the figures that it prints.
#include <chrono>
#include <string>

#include "cli/folder/model_folder.hpp"

using namespace gradus;

namespace {

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int count, char** words) try {
  if (count != 4) throw Error("usage: FOLDER TEXT TOKENS");
  Model model;
  const double load = seconds_for([&] { model = load_model(words[1]); });
  const Tokens input = model.encode(words[2]);

  GenerationSettings settings = model.published.value_or(GenerationSettings());
  settings.max_length = settings.min_length = 0;
  const auto write = [&](Index tokens) {
    settings.max_new_tokens = settings.min_new_tokens = tokens;
    return seconds_for([&] { generate(*model.network, input, settings); });
  };
  write(1);
  const double prompt = write(1);
  fmt::print("{} {} {}\n", load, prompt, write(std::stoi(words[3])));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
