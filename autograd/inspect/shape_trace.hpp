// ShapeTrace: every op of a forward pass, layer by layer, with the shapes that go in and come out.
//
//   ShapeTrace trace;
//   model(source, target);
//   fmt::print("{}", trace.table());
#pragma once

#include <string>
#include <vector>

#include "autograd/observer.hpp"

namespace gradus {

class ShapeTrace : public Observer {
 public:
  // The ops inside the layers that match `pattern`, in which * stands for any text.
  std::string table(const std::string& pattern = "*") const;

 private:
  struct Row {
    Origin origin;
    std::string shapes;
    std::string observed_as;
    std::weak_ptr<Storage> storage;  // with `shape`, tells which row an observe() means
    Shape shape;
  };

  void after_op(std::string_view op, std::span<const Input> inputs, const Tensor& result) override;
  void on_observe(std::string_view name, const Tensor& value) override;

  std::vector<Row> rows_;
};

}  // namespace gradus
