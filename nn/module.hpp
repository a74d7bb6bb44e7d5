// Module: a part of a model. It is a plain struct with named members, and one function that lists
// those that are parameters or smaller modules. All else here follows from that list.
// Read layers.hpp next, for the simplest modules.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "autograd/autograd.hpp"

namespace gradus {

struct Module;

// One entry of a module's list: a parameter, a child module, or a vector of either.
struct Member {
  Member(const char* name, const Tensor& parameter) : name(name), parameter(&parameter) {}
  Member(const char* name, const Module& child) : name(name), child(&child) {}
  Member(const char* name, Tensor&&) = delete;  // it must be the member itself, not a temporary

  template <class Child>
  Member(const char* name, const std::optional<Child>& maybe)
      : name(name), child(maybe ? &*maybe : nullptr) {}

  template <class Item>
    requires std::derived_from<Item, Module> || std::same_as<Item, Tensor>
  Member(const char* name, const std::vector<Item>& list) : name(name) {
    for (const Item& item : list) items.emplace_back(name, item);
  }

  std::string label() const;  // the name, or for an item of a vector "name.0", "name.1", ...

  const char* name;
  const Tensor* parameter = nullptr;
  const Module* child = nullptr;
  std::vector<Member> items;
  Index number = -1;
};

using Members = std::vector<Member>;
using NamedTensors = std::vector<std::pair<std::string, Tensor>>;
using NamedModules = std::vector<std::pair<std::string, const Module*>>;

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
