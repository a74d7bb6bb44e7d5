// Dotted names such as "decoder.layers.1.feed_forward", as the tools in this folder use them.
#pragma once

#include <string>
#include <vector>

#include "autograd/context.hpp"

namespace gradus {

// A pattern is a name in which * stands for any text, dots included: "decoder.*.weights".
bool name_matches(const std::string& pattern, const std::string& name);

// The layer's path; empty outside any layer.
std::string layer_name(const LayerPath& layer);

// The layers that a path lies in, outermost first: "decoder.layers.1.feed_forward" gives "decoder",
// "decoder.layers.1" and itself. A list such as "decoder.layers" is no layer.
std::vector<std::string> enclosing_layers(const std::string& path);

// Did the op run inside a layer that matches, at whatever depth?
bool lies_in(const std::string& pattern, const Origin& origin);

// Of `names`, the one most like `wanted`: for the hint "did you mean ...?".
std::string closest_name(const std::string& wanted, const std::vector<std::string>& names);

// "softmax in encoder.layers.0.self_attention, from my_model.cpp:41"
std::string to_string(const Origin& origin);

}  // namespace gradus
