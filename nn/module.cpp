#include "nn/module.hpp"

#include <algorithm>

namespace gradus {
namespace {

std::string dotted(const std::string& path, const std::string& name) {
  return path.empty() ? name : path + "." + name;
}

void collect(const Module& module, const std::string& path, NamedModules& found) {
  found.emplace_back(path, &module);
  for (const Member& member : module.each_member()) {
    if (member.child != nullptr) collect(*member.child, dotted(path, member.label()), found);
  }
}

}  // namespace

std::string Member::label() const { return number < 0 ? name : fmt::format("{}.{}", name, number); }

Members Module::each_member() const {
  Members all = members();
  for (std::size_t i = 0; i < all.size(); ++i) {
    Members items = std::move(all[i].items);
    for (Index n = 0; n < std::ssize(items); ++n) items[n].number = n;
    all.insert(all.begin() + static_cast<Index>(i) + 1, items.begin(), items.end());
  }
  return all;
}

NamedModules Module::named_modules() const {
  NamedModules found;
  collect(*this, "", found);
  return found;
}

NamedTensors Module::named_parameters() const {
  NamedTensors found;
  for (const auto& [path, module] : named_modules()) {
    for (const Member& member : module->each_member()) {
      if (member.parameter == nullptr || !member.parameter->defined()) continue;
      const auto same = [&](const auto& entry) { return entry.second.is(*member.parameter); };
      if (std::any_of(found.begin(), found.end(), same)) continue;
      const std::string name = dotted(path, member.label());
      found.emplace_back(name, *member.parameter);
    }
  }
  return found;
}

std::vector<Tensor> Module::parameters() const {
  std::vector<Tensor> list;
  for (const auto& [name, parameter] : named_parameters()) list.push_back(parameter.named(name));
  return list;
}

Index Module::parameter_count() const {
  Index count = 0;
  for (const auto& [name, parameter] : named_parameters()) count += parameter.numel();
  return count;
}

void Module::zero_grad() const {
  for (const auto& [name, parameter] : named_parameters()) parameter.zero_grad();
}

void Module::to(DType dtype) const {
  for (const Tensor& parameter : parameters())
    parameter.reset(gradus::to(parameter, dtype).array());
}

void Module::train(bool on) const {
  for (const auto& [path, module] : named_modules()) module->training = on;
}

Evaluating::Evaluating(const Module& model) {
  for (const auto& [path, module] : model.named_modules()) {
    if (!module->training) continue;
    module->training = false;
    were_training_.push_back(module);
  }
}

Evaluating::~Evaluating() {
  for (const Module* module : were_training_) module->training = true;
}

}  // namespace gradus
