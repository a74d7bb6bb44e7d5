// The one hook through which tools watch a model run. The recorder, the profiler, the NaN finder
// and the backward stepper in inspect/ are all Observers. With none alive, it costs a null check.
#pragma once

#include <span>
#include <string_view>

#include "autograd/graph.hpp"

namespace gradus {

// Watches this thread from its construction to its destruction. Origin::here() tells the current
// layer and line, and context.backward_of whether an op is part of a backward rule.
class Observer {
 public:
  Observer() : older_(std::exchange(context.observer, this)) {}
  virtual ~Observer();
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;

  virtual void on_check() {}  // an op is checking an argument, so it is about to compute
  virtual void after_op(std::string_view /*op*/, std::span<const Input> /*inputs*/,
                        const Tensor& /*result*/) {}
  virtual void on_observe(std::string_view /*name*/, const Tensor& /*value*/) {}

  // Around each node of a backward pass, leaves included. `grad` is the whole gradient of the
  // node's result; `input_grads` has one entry an input, undefined where none is needed.
  virtual void before_backward(const Node& /*node*/, const Tensor& /*grad*/) {}
  virtual void after_backward(const Node& /*node*/, const Tensor& /*grad*/,
                              std::span<const Tensor> /*input_grads*/) {}

 private:
  friend std::vector<Observer*> observers();
  Observer* older_;
};

std::vector<Observer*> observers();  // this thread's, newest first

// Names a step inside a layer, so that it can be recorded: observe("weights", weights).
void observe(std::string_view name, const Tensor& value);

}  // namespace gradus
