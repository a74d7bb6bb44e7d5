// Module: a part of a model. It is a plain struct with named members, and one function that lists
// those that are parameters or smaller modules. All else here follows from that list.
// Read layers.hpp next, for the simplest modules.
#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include "autograd/autograd.hpp"
#include "nn/member.hpp"

namespace gradus {

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;
using NamedModules = std::vector<std::pair<std::string, const Module*>>;

// Its parameters are handles, so even a const module can be trained: const protects its structure.
struct Module {
  // A module moves but does not copy: a copy would share its weights with the original.
  Module() = default;
  Module(Module&&) = default;
  Module& operator=(Module&&) = default;
  virtual ~Module() = default;

  virtual Members members() const = 0;  // such as: return {{"weight", weight}, {"bias", bias}};
  Members each_member() const;          // the same, with a vector's items one by one

  // Under dotted names such as "encoder.layers.0.feed_forward.expand.weight". A parameter that two
  // layers share appears once.
  NamedTensors named_parameters() const;
  std::vector<Tensor> parameters() const;
  Index parameter_count() const;
  NamedModules named_modules() const;  // this one, named "", then all below it

  void zero_grad() const;
  void to(DType dtype) const;  // converts every parameter

  // Dropout is on in training, which is how a module starts, and off in evaluation.
  void train(bool on = true) const;
  void eval() const { train(false); }
  mutable bool training = true;
};

// A table of the modules, their parameters' shapes and their sizes. fmt::print("{}", model) too.
std::string to_string(const Module& module);

// For its lifetime, a model is in evaluation mode and no graph is recorded.
class Evaluating {
 public:
  explicit Evaluating(const Module& model);
  ~Evaluating();
  Evaluating(const Evaluating&) = delete;
  Evaluating& operator=(const Evaluating&) = delete;

 private:
  NoGrad no_grad_;
  std::vector<const Module*> were_training_;
};

}  // namespace gradus

template <std::derived_from<gradus::Module> M>
struct fmt::formatter<M> : gradus::FormatWithToString {};
