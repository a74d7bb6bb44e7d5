// A picture is made in two steps: fold the nodes into boxes, then draw the boxes.
#include "autograd/inspect/graph_picture.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "autograd/checks.hpp"
#include "autograd/inspect/names.hpp"
#include "autograd/inspect/terminal.hpp"

namespace gradus {
namespace {

// One op, one leaf, or a folded layer.
struct GraphBox {
  const Node* last;           // the node whose result leaves the box
  std::string folded;         // the layer's path, if this is one
  std::vector<Index> inputs;  // earlier boxes
};

std::vector<GraphBox> fold_to_depth(const std::vector<const Node*>& nodes, int depth) {
  std::vector<GraphBox> boxes;
  std::unordered_map<const Node*, Index> box_of;
  for (const Node* node : nodes) {
    if (node->is_leaf() && nodes.size() > 1) continue;  // it gets a box beside its first user
    const std::vector<std::string> layers = enclosing_layers(layer_name(node->origin.layer));
    const std::string folded = depth > 0 && std::ssize(layers) >= depth ? layers[depth - 1] : "";

    GraphBox box{node, folded, {}};
    if (!folded.empty() && !boxes.empty() && boxes.back().folded == folded) {
      box.inputs = std::move(boxes.back().inputs);
      boxes.pop_back();
    }
    const Index reopened = std::ssize(boxes);
    for (const Edge& edge : node->inputs) {
      const Node* input = edge.source.get();
      if (input == nullptr || (input->is_leaf() && !folded.empty())) continue;
      const auto [place, is_new] = box_of.try_emplace(input, std::ssize(boxes));
      if (is_new) boxes.push_back({input, "", {}});
      const Index from = place->second;
      const bool inside = !is_new && from == reopened && !folded.empty();
      const bool known = std::find(box.inputs.begin(), box.inputs.end(), from) != box.inputs.end();
      if (!inside && !known) box.inputs.push_back(from);
    }
    box_of[node] = std::ssize(boxes);
    boxes.push_back(std::move(box));
  }
  return boxes;
}

std::vector<GraphBox> fold_graph(const Tensor& result, const GraphOptions& options) {
  constexpr std::size_t legible = 60;
  const std::vector<const Node*> nodes = graph_nodes(result);
  if (options.depth) return fold_to_depth(nodes, *options.depth);
  std::size_t depth = 0;
  for (const Node* node : nodes) {
    depth = std::max(depth, enclosing_layers(layer_name(node->origin.layer)).size());
  }
  std::vector<GraphBox> boxes = fold_to_depth(nodes, 0);
  for (; depth > 0 && boxes.size() > legible; --depth) {
    boxes = fold_to_depth(nodes, static_cast<int>(depth));
  }
  return boxes;
}

// Such as "loss = sum". Of a path that starts with `around`, that part is left out.
std::string box_title(const GraphBox& box, const std::string& around = "") {
  const Node& node = *box.last;
  std::string title = node.name.empty() ? node.origin.op : node.name + " = " + node.origin.op;
  if (node.is_leaf() && !node.name.empty()) title = node.name;
  if (!box.folded.empty()) title = box.folded;
  if (title.starts_with(around + '.')) title.erase(0, around.size() + 1);
  return terminal::printable(node.released ? title + " (freed by backward)" : title);
}

// The layer that a box is drawn in.
std::string layer_around(const GraphBox& box) {
  if (box.folded.empty() && !box.last->is_leaf()) return layer_name(box.last->origin.layer);
  const std::vector<std::string> layers = enclosing_layers(box.folded);
  return layers.size() > 1 ? layers[layers.size() - 2] : "";
}

std::string dot_escaped(const std::string& text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter == '&' ? "&amp;" : std::string(1, letter);
  }
  return escaped;
}

// In the text picture, edges run down the page in lanes. A lane holds the box that it leads to.
using Lanes = std::vector<Index>;
constexpr Index free_lane = -1;

// Leads the lane `own` on to each of `inputs`, and returns the line that shows it, if any.
std::string branch_lanes(Lanes& lanes, Index own, const std::vector<Index>& inputs) {
  Lanes above = lanes;
  lanes[own] = free_lane;
  Lanes touched = {own};
  for (const Index input : inputs) {
    auto lane = std::find(lanes.begin(), lanes.end(), input);
    if (lane == lanes.end() && lanes[own] == free_lane) lane = lanes.begin() + own;
    if (lane == lanes.end()) lane = std::find(lanes.begin(), lanes.end(), free_lane);
    if (lane == lanes.end()) lane = lanes.insert(lane, free_lane);
    *lane = input;
    touched.push_back(lane - lanes.begin());
  }
  const Index left = *std::min_element(touched.begin(), touched.end());
  const Index right = *std::max_element(touched.begin(), touched.end());
  if (left == right) return "";

  // Indexed by the sides that a piece reaches: 1 up, 2 down, 4 left, 8 right.
  static constexpr const char* pieces[] = {" ", "╵", "╷", "│", "╴", "┘", "┐", "┤",
                                           "╶", "└", "┌", "├", "─", "┴", "┬", "┼"};
  above.resize(lanes.size(), free_lane);
  std::string line;
  for (Index i = 0; i < std::ssize(lanes); ++i) {
    const int upright = (above[i] != free_lane ? 1 : 0) + (lanes[i] != free_lane ? 2 : 0);
    const int level = (i > left && i <= right ? 4 : 0) + (i >= left && i < right ? 8 : 0);
    const bool joins = upright == 0 || std::count(touched.begin(), touched.end(), i) > 0;
    line += pieces[joins ? upright + level : upright];
    line += level >= 8 ? "─" : " ";
  }
  return terminal::line(line);
}

}  // namespace

// The walk of backward.cpp: newest first, and without recursion.
std::vector<const Node*> graph_nodes(const Tensor& result, Caller) {
  if (!result.needs_grad()) {
    fail("graph", fmt::format("there is no graph behind {}", describe(result)),
         "call requires_grad() before the forward pass, and run it outside any NoGrad");
  }
  if (result.node()->released) {
    fail("graph", "backward() has freed this graph",
         "look at it before backward(), or call backward({.retain_graph = true})");
  }
  std::vector<const Node*> nodes;
  std::map<std::uint64_t, const Node*> pending = {{result.node()->sequence, result.node().get()}};
  while (!pending.empty()) {
    nodes.push_back(pending.extract(std::prev(pending.end())).mapped());
    for (const Edge& edge : nodes.back()->inputs) {
      if (edge.source) pending[edge.source->sequence] = edge.source.get();
    }
  }
  std::reverse(nodes.begin(), nodes.end());
  return nodes;
}

std::string graph_text(const Tensor& result, GraphOptions options, Caller) {
  constexpr Index max_boxes = 200;
  const std::vector<GraphBox> boxes = fold_graph(result, options);
  const Index count = std::ssize(boxes);
  std::string text;
  Lanes lanes;
  for (Index at = count - 1; at >= 0; --at) {
    if (count - at > max_boxes) return text + fmt::format("... and {} more\n", at + 1);
    const GraphBox& box = boxes[at];
    while (!lanes.empty() && lanes.back() == free_lane) lanes.pop_back();
    const Index own = std::find(lanes.begin(), lanes.end(), at) - lanes.begin();
    if (own == std::ssize(lanes)) lanes.push_back(at);

    const char* const mark = !box.folded.empty() ? "■ " : box.last->is_leaf() ? "○ " : "● ";
    for (const Index lane : lanes) text += lane == at ? mark : lane == free_lane ? "  " : "│ ";
    text += fmt::format("{} {}", box_title(box), box.last->shape);
    const Origin& origin = box.last->origin;
    if (box.folded.empty() && (origin.layer || origin.calls.yours.file != nullptr)) {
      const std::string place = origin.layer ? *origin.layer : to_string(origin.calls.yours);
      text += "  " + terminal::dim(terminal::printable(place));
    }
    text += '\n' + branch_lanes(lanes, own, box.inputs);
  }
  return text;
}

std::string graph_dot(const Tensor& result, GraphOptions options, Caller) {
  const std::vector<GraphBox> boxes = fold_graph(result, options);
  std::map<std::string, std::string> by_layer;
  std::string edges;
  for (Index i = 0; i < std::ssize(boxes); ++i) {
    const GraphBox& box = boxes[i];
    const std::string layer = layer_around(box);
    const char* const colour = !box.folded.empty()   ? "#cfe3f5"
                               : box.last->is_leaf() ? "#fde6bd"
                                                     : "white";
    by_layer[layer] += fmt::format("  n{} [label=\"{}\\n{}\", fillcolor=\"{}\"];\n", i,
                                   dot_escaped(box_title(box, layer)), box.last->shape, colour);
    for (const Index input : box.inputs) edges += fmt::format("  n{} -> n{};\n", input, i);
  }

  std::string text =
      "digraph gradus {\n"
      "  graph [fontname=Helvetica, style=rounded, color=gray60, labeljust=l, ranksep=0.3];\n"
      "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"filled,rounded\"];\n";
  for (const auto& [layer, members] : by_layer) {
    const std::string name = dot_escaped(terminal::printable(layer));
    text += layer.empty() ? members
                          : fmt::format("subgraph \"cluster_{0}\" {{\n  label=\"{0}\";\n{1}}}\n",
                                        name, members);
  }
  return text + edges + "}\n";
}

}  // namespace gradus
