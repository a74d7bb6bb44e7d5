// Recorder: keeps what a model computes on its way, and the gradients that come back, by name.
//
//   Recorder recorder({"*.weights"});
//   cross_entropy(model(source, target), labels).backward();
//   Tensor weights = recorder["decoder.layers.0.cross_attention.weights"];
//   Tensor grad = recorder.grad("decoder.layers.0.cross_attention.weights");
#pragma once

#include <map>
#include <string>
#include <vector>

#include "autograd/observer.hpp"

namespace gradus {

// There are two kinds of name. A layer's path, such as "encoder.layers.0", names its output: the
// last result made inside it. The path and then "weights" names what observe("weights", ...) saw
// there. A name that comes up again, as at each step of decoding, keeps its latest value.
class Recorder : public Observer {
 public:
  // Records from now until it is destroyed, and keeps only what matches one of the patterns. In a
  // pattern, * stands for any text.
  explicit Recorder(std::vector<std::string> patterns = {"*"}) : patterns_(std::move(patterns)) {}

  // The recorded names that match, in the order of the forward pass.
  std::vector<std::string> names(const std::string& pattern = "*") const;
  bool contains(const std::string& name) const;

  // An operator cannot have a Caller parameter, so its argument notes your line instead.
  struct Name {
    Name(const char* text, Caller = {}) : text(text) {}
    Name(std::string text, Caller = {}) : text(std::move(text)) {}
    std::string text;
  };
  Tensor operator[](const Name& name) const;

  // d loss / d that value, from the latest backward pass that came through it.
  Tensor grad(const std::string& name, Caller = {}) const;

 private:
  struct Entry {
    bool wanted = false;  // if not, only the name is kept, for errors
    Index time = 0;
    Array value;
    std::weak_ptr<Node> node;  // weak, so that a recording keeps no graph alive
    Tensor grad;
  };

  void after_op(std::string_view op, std::span<const Input> inputs, const Tensor& result) override;
  void on_observe(std::string_view name, const Tensor& value) override;
  void before_backward(const Node& node, const Tensor& grad) override;
  void keep(const std::string& name, const Tensor& value);
  const Entry& find(const std::string& name) const;

  std::vector<std::string> patterns_;
  std::map<std::string, Entry> entries_;
  Index clock_ = 0;
};

}  // namespace gradus
