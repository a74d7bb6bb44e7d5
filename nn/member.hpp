// Member: what lets a module write its list as {{"weight", weight}, {"layers", layers}}, whatever
// those are. module.hpp has the rest.
#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <vector>

#include "autograd/tensor.hpp"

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

}  // namespace gradus
