#include "autograd/inspect/shape_trace.hpp"

#include <algorithm>

#include "autograd/inspect/names.hpp"
#include "autograd/inspect/terminal.hpp"

namespace gradus {

void ShapeTrace::after_op(std::string_view op, std::span<const Input> inputs,
                          const Tensor& result) {
  if (context.backward_of != nullptr) return;
  std::string shapes;
  for (const Input& input : inputs) shapes += fmt::format("{} ", input.tensor.shape());
  shapes += fmt::format("-> {}", result.shape());
  rows_.push_back({Origin::here(op), shapes, "", result.array().storage, result.shape()});
}

void ShapeTrace::on_observe(std::string_view name, const Tensor& value) {
  const auto made_it = [&](const Row& row) {
    return row.storage.lock() == value.array().storage && row.shape == value.shape();
  };
  const auto row = std::find_if(rows_.rbegin(), rows_.rend(), made_it);
  if (row != rows_.rend()) row->observed_as += fmt::format("  \"{}\"", name);
}

std::string ShapeTrace::table(const std::string& pattern) const {
  std::string text;
  std::vector<std::string> open;  // the layers around the previous row
  for (const Row& row : rows_) {
    if (!lies_in(pattern, row.origin)) continue;
    const std::vector<std::string> layers = enclosing_layers(layer_name(row.origin.layer));
    std::string indent;
    for (std::size_t i = 0; i < layers.size(); ++i, indent += "  ") {
      if (i < open.size() && open[i] == layers[i]) continue;
      const std::size_t parent = i == 0 ? 0 : layers[i - 1].size() + 1;
      text += indent + terminal::heading(layers[i].substr(parent));
    }
    open = layers;

    const auto [latest, yours] = row.origin.calls;
    const bool called_by_you =
        yours.file != nullptr && (layers.empty() || latest.file == yours.file);
    const std::string op = indent + terminal::printable(row.origin.op);
    text += fmt::format("{:<21} {}{}{}\n", op, row.shapes, terminal::printable(row.observed_as),
                        called_by_you ? terminal::dim(fmt::format("  {}", yours)) : "");
  }
  return text.empty() ? fmt::format("no op has run in \"{}\" during this trace\n", pattern) : text;
}

}  // namespace gradus
