// A module's printed summary: a line for each part that has parameters.
#include <algorithm>

#include "nn/module.hpp"

namespace gradus {

std::string to_string(const Module& module) {
  std::string text;
  std::vector<Tensor> seen;
  for (const auto& [path, part] : module.named_modules()) {
    const Index count = part->parameter_count();
    if (count == 0) continue;

    std::string shapes;
    for (const Member& member : part->each_member()) {
      if (member.parameter == nullptr || !member.parameter->defined()) continue;
      const auto same = [&](const Tensor& other) { return other.is(*member.parameter); };
      const bool tied = std::any_of(seen.begin(), seen.end(), same);
      seen.push_back(*member.parameter);
      shapes += fmt::format("  {} {}{}", member.label(), member.parameter->shape(),
                            tied ? " (tied)" : "");
    }
    text += fmt::format("{:<52}{:>10}{}\n", path.empty() ? "(all)" : path, count, shapes);
  }
  return text + fmt::format("{} parameters", module.parameter_count());
}

}  // namespace gradus
