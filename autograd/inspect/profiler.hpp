// Profiler: where the time goes, by op and by layer, forward and backward.
//
//   Profiler profiler;
//   cross_entropy(model(source, target), labels).backward();
//   fmt::print("{}", profiler.table());
#pragma once

#include <map>
#include <string>

#include "autograd/observer.hpp"

namespace gradus {

class Profiler : public Observer {
 public:
  struct Time {
    Index calls = 0;     // in the forward pass
    double forward = 0;  // seconds
    double backward = 0;
  };
  using Times = std::map<std::string, Time>;

  Profiler();

  const Times& by_op() const { return by_op_; }
  Times by_layer(int depth = 3) const;  // deeper layers count towards the one around them
  std::string table(int depth = 3) const;

 private:
  void on_check() override;
  void after_op(std::string_view op, std::span<const Input> inputs, const Tensor& result) override;
  void before_backward(const Node& node, const Tensor& grad) override;
  void after_backward(const Node& node, const Tensor& grad, std::span<const Tensor>) override;
  void add(const Origin& origin, const Time& time);

  Times by_op_;
  Times by_path_;
  double created_;
  double op_started_;
  double last_finished_;
};

}  // namespace gradus
