// Runs the model under the recorder, and works out its structure from the names that come back.
// Nothing here knows a particular model: docs/explain.md lists the names that it looks for.
#include <algorithm>
#include <cmath>
#include <limits>

#include "autograd/inspect/recorder.hpp"
#include "cli/explain/explanation.hpp"

namespace gradus::explaining {
namespace {

// Cuts "decoder.layers.1" into "decoder.layers" and "1".
std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('.')); }
std::string last_name(const std::string& path) { return path.substr(path.rfind('.') + 1); }

bool is_layer(const std::string& path) {
  return last_name(parent_of(path)) == "layers" &&
         last_name(path).find_first_not_of("0123456789") == std::string::npos;
}

// The number of the layer that `path` is in, or is.
int layer_number(const std::string& path) {
  if (is_layer(path)) return std::stoi(last_name(path));
  return parent_of(path) == path ? 0 : layer_number(parent_of(path));
}

class Finder {
 public:
  Finder(const Recorder& recorder, const std::vector<int>& layers, Explanation& explanation)
      : recorder_(recorder), layers_(layers), explanation_(explanation) {}

  void look_at(const std::string& path) {
    if (path.ends_with("embedding") && holds_vectors(path)) add_embedding(path);
    if (!layers_.empty() && std::count(layers_.begin(), layers_.end(), layer_number(path)) == 0) {
      return;
    }
    if (recorder_.contains(path + ".weights")) add_attention(path);
    if (is_layer(path) && holds_vectors(path)) add_layer(path);
  }

 private:
  int stack_index(const std::string& path) const {
    const bool encodes = path.starts_with("encoder") || path.starts_with("source");
    return encodes ? 0 : static_cast<int>(explanation_.stacks.size()) - 1;
  }

  Stack& stack_of(const std::string& path) const { return explanation_.stacks[stack_index(path)]; }
  Part part(const std::string& path) const { return {path, recorder_[path]}; }

  // True if what was recorded there is one vector for each token.
  bool holds_vectors(const std::string& path) const {
    if (!recorder_.contains(path)) return false;
    const Tensor value = recorder_[path];
    const Index length = std::ssize(stack_of(path).tokens);
    return value.rank() >= 2 && value.size(-2) == length &&
           value.numel() == length * value.size(-1);
  }

  void add_waypoint(const std::string& path) {
    if (recorder_[path].needs_grad()) explanation_.waypoints.push_back(part(path));  // not frozen
  }

  void add_embedding(const std::string& path) {
    const std::string tokens = path + (holds_vectors(path + ".scaled") ? ".scaled" : ".tokens");
    std::vector<Part> parts;
    for (const std::string& name : {tokens, path + ".positions", path}) {
      if (holds_vectors(name)) parts.push_back(part(name));
    }
    stack_of(path).embedding = parts;
    add_waypoint(path);
  }

  void add_layer(const std::string& path) {
    Layer layer{part(path), layer_number(path), {}};
    for (const std::string& name : recorder_.names(path + ".*")) {
      const bool is_block = name.ends_with("attention") || name.ends_with("feed_forward");
      if (is_block && parent_of(name) == path && holds_vectors(name)) {
        layer.blocks.push_back(part(name));
      }
    }
    if (!layer.blocks.empty()) stack_of(path).layers.push_back(layer);
    add_waypoint(path);
  }

  // Without the batch axis: [heads, rows, columns].
  Tensor by_head(const std::string& name) const {
    const Tensor value = recorder_[name];
    return reshape(value, {-1, value.size(-2), value.size(-1)});
  }

  void add_attention(const std::string& path) {
    const int stack = stack_index(path);
    const bool cross = stack > 0 && !path.ends_with("self_attention");
    Attention found{path, cross ? "cross" : stack_of(path).name, stack, layer_number(path)};
    found.query_labels = stack_of(path).labels;
    found.key_labels = explanation_.stacks[cross ? 0 : stack].labels;
    if (cross) {  // what a position writes says more about where it looks than what it reads
      for (const Choice& choice : explanation_.choices) {
        found.query_labels[choice.position] = "→ " + choice.token.label;
      }
    }

    const Shape grid = {std::ssize(found.query_labels), std::ssize(found.key_labels)};
    const Shape recorded = recorder_[path + ".weights"].shape();
    if (recorded.rank() < 2 || recorded.axes(recorded.rank() - 2, recorded.rank()) != grid) return;
    found.weights = by_head(path + ".weights");
    found.hidden = zeros(grid);
    if (recorder_.contains(path + ".masked")) {
      const double minus_infinity = -std::numeric_limits<double>::infinity();
      found.hidden = select(by_head(path + ".masked"), 0, 0) == minus_infinity;
    }
    const Labels steps = {"query", "key", "value", "scores", "scaled"};
    const auto is_there = [&](const std::string& step) {
      return recorder_.contains(path + "." + step);
    };
    if (std::all_of(steps.begin(), steps.end(), is_there)) {
      for (const std::string& step : steps) {
        found.workings.emplace_back(step, by_head(path + "." + step));
      }
    }
    explanation_.attention.push_back(found);
  }

  const Recorder& recorder_;
  const std::vector<int>& layers_;
  Explanation& explanation_;
};

// High if each query singles out a key of its own. A head gets nothing for looking at the same key
// every time, as many do with the first token, nor for each token looking at itself.
double interest(const Tensor& weights, bool cross) {
  const Tensor counted = cross ? weights : weights * (1 - eye(weights.size(0), weights.dtype()));
  return mean(max(counted - mean(counted, 0, true), 1)).item();
}

}  // namespace

Tensor run_model(const SequenceModel& model, const std::vector<Stack>& stacks) {
  const Tensor source = stacks.size() > 1 ? pad({stacks[0].tokens}) : Tensor();
  return select(model(source, pad({stacks.back().tokens})), 0, 0);
}

Tensor record_forward(const SequenceModel& model, const std::vector<int>& layers,
                      Explanation& explanation) {
  const Recorder recorder;
  const Tensor logits = [&] {
    const Temporarily with_graph(context.grad_enabled, true);
    return run_model(model, explanation.stacks);
  }();

  Finder finder(recorder, layers, explanation);
  int layer_count = 1;
  for (const std::string& path : recorder.names()) {
    finder.look_at(path);
    layer_count = std::max(layer_count, layer_number(path) + 1);
  }
  for (const int layer : layers) {
    if (layer >= 0 && layer < layer_count) continue;
    fail("explain",
         fmt::format("there is no layer {}: they go from 0 to {}", layer, layer_count - 1));
  }
  return logits;
}

Focus choose_focus(const Explanation& explanation) {
  Focus focus;
  double best = -1;
  for (Index i = 0; i < std::ssize(explanation.attention); ++i) {
    const Attention& attention = explanation.attention[i];
    const bool cross = attention.kind == "cross";
    for (Index head = 0; head < attention.weights.size(0); ++head) {
      const double score = interest(select(attention.weights, 0, head), cross) + (cross ? 1 : 0);
      if (score <= best) continue;
      best = score;
      focus = {i, head};
    }
  }
  if (explanation.stacks.size() > 1) focus.choice = (std::ssize(explanation.choices) - 1) / 3;
  focus.query = explanation.choices[focus.choice].position;
  return focus;
}

}  // namespace gradus::explaining
