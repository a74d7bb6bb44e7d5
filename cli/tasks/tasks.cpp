#include "cli/tasks/tasks.hpp"

#include <algorithm>

#include "text/terminal.hpp"

namespace gradus {

const std::vector<TaskKind>& task_kinds() {
  static const std::vector<TaskKind> kinds = {
      copy_task(), reverse_task(), translate_task(), generate_task(), fill_task(), summarise_task(),
  };
  return kinds;
}

const TaskKind& task_kind(const std::string& name) {
  for (const TaskKind& kind : task_kinds()) {
    if (kind.name == name) return kind;
  }
  fail("model", "unknown task " + excerpt(name));
}

std::string Score::label() const {
  std::string words = name;
  std::replace(words.begin(), words.end(), '_', ' ');
  return name == "bleu" ? "BLEU" : words;
}

std::string Score::text() const {
  if (name == "exact_match" || name == "accuracy") return fmt::format("{:.1f}%", 100 * value);
  if (name == "bleu" || name == "perplexity") return fmt::format("{:.2f}", value);
  return fmt::format("{:.{}f}", value, name == "loss" ? 4 : 0);
}

}  // namespace gradus
