// The graph behind a tensor as a picture. Draw it before backward(), which frees the graph.
//
//   fmt::print("{}", graph_text(loss));              // for the terminal
//   std::ofstream("graph.dot") << graph_dot(loss);   // then: dot -Tsvg graph.dot -o graph.svg
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "autograd/graph.hpp"

namespace gradus {

struct GraphOptions {
  // Each layer this deep becomes one box: 1 folds "encoder", 2 "encoder.layers.0", and 0 folds
  // nothing. By default, the graph is folded no more than it takes to fit in about 60 boxes.
  std::optional<int> depth{};
};

// The result is at the top, so the backward pass runs down the page. It stops after 200 boxes.
std::string graph_text(const Tensor& result, GraphOptions options = {}, Caller = {});

// In Graphviz's DOT language.
std::string graph_dot(const Tensor& result, GraphOptions options = {}, Caller = {});

// Every node that the result depends on, oldest first.
std::vector<const Node*> graph_nodes(const Tensor& result, Caller = {});

}  // namespace gradus
