#include "autograd/inspect/recorder.hpp"

#include <algorithm>

#include "autograd/checks.hpp"
#include "autograd/inspect/names.hpp"

namespace gradus {

void Recorder::after_op(std::string_view op, std::span<const Input>, const Tensor& result) {
  if (context.backward_of != nullptr) return;
  const std::vector<std::string> layers = enclosing_layers(layer_name(Origin::here(op).layer));
  for (std::size_t i = layers.size(); i-- > 0;) keep(layers[i], result);
}

void Recorder::on_observe(std::string_view name, const Tensor& value) {
  check_defined("observe", value);
  const LayerPath layer = Origin::here(name).layer;
  keep(layer ? fmt::format("{}.{}", *layer, name) : std::string(name), value);
}

void Recorder::keep(const std::string& name, const Tensor& value) {
  const auto matches = [&](const std::string& pattern) { return name_matches(pattern, name); };
  const auto [place, is_new] = entries_.try_emplace(name);
  Entry& entry = place->second;
  if (is_new) entry.wanted = std::any_of(patterns_.begin(), patterns_.end(), matches);
  if (entry.wanted) entry = {true, ++clock_, value.array(), value.node(), Tensor()};
}

void Recorder::before_backward(const Node& node, const Tensor& grad) {
  for (auto& [name, entry] : entries_) {
    if (entry.node.lock().get() == &node) entry.grad = Tensor(grad.array());
  }
}

std::vector<std::string> Recorder::names(const std::string& pattern) const {
  std::map<Index, std::string> by_time;
  for (const auto& [name, entry] : entries_) {
    if (entry.wanted && name_matches(pattern, name)) by_time[entry.time] = name;
  }
  std::vector<std::string> found;
  for (const auto& [time, name] : by_time) found.push_back(name);
  return found;
}

bool Recorder::contains(const std::string& name) const {
  return entries_.contains(name) && entries_.at(name).wanted;
}

const Recorder::Entry& Recorder::find(const std::string& name) const {
  if (contains(name)) return entries_.at(name);
  const std::string problem = fmt::format("nothing was recorded as \"{}\"", name);
  if (entries_.empty()) {
    fail("recorder", problem, "no layer has run yet: make the Recorder before the forward pass");
  }
  if (entries_.contains(name)) {
    fail("recorder", problem,
         "it ran, but matches none of the patterns that the Recorder was given");
  }
  std::vector<std::string> seen;
  for (const auto& [other, entry] : entries_) seen.push_back(other);
  fail("recorder", problem,
       fmt::format("did you mean \"{}\"? names() lists them all", closest_name(name, seen)));
}

Tensor Recorder::operator[](const Name& name) const {
  const Entry& entry = find(name.text);
  return Tensor(entry.value, entry.node.lock());
}

Tensor Recorder::grad(const std::string& name, Caller) const {
  const Entry& entry = find(name);
  if (!entry.grad.defined()) {
    fail("recorder", fmt::format("no gradient has reached \"{}\"", name),
         "run the forward pass outside any NoGrad, and call backward() while the Recorder exists");
  }
  return entry.grad;
}

}  // namespace gradus
