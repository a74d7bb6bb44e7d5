#include "nn/scope.hpp"

namespace gradus {
namespace {

thread_local Scope* innermost = nullptr;

// What `wanted` is called among `members` or below them; empty if it is not there.
std::string find_name(const Members& members, const Module& wanted, bool look_below) {
  const auto below = [&](const Module& child) {
    return look_below ? find_name(child.members(), wanted, true) : std::string();
  };
  for (const Member& member : members) {
    if (member.child == &wanted) return member.name;
    if (member.child != nullptr) {
      if (const std::string rest = below(*member.child); !rest.empty()) {
        return fmt::format("{}.{}", member.name, rest);
      }
    }
    for (std::size_t i = 0; i < member.numbered.size(); ++i) {
      if (member.numbered[i] == &wanted) return fmt::format("{}.{}", member.name, i);
      if (const std::string rest = below(*member.numbered[i]); !rest.empty()) {
        return fmt::format("{}.{}.{}", member.name, i, rest);
      }
    }
  }
  return "";
}

}  // namespace

// A module does not know its own name: the module around it does.
Scope::Scope(const Module& module)
    : module_(module), outer_(innermost), outer_path_(context.layer) {
  if (outer_ != nullptr) {
    path_ = outer_->path_;
    if (&outer_->module_ != &module) {
      Members& siblings = outer_->members_;
      if (siblings.empty()) siblings = outer_->module_.members();
      std::string name = find_name(siblings, module, false);
      if (name.empty()) name = find_name(siblings, module, true);
      if (!name.empty()) path_ = std::make_shared<std::string>(path_ ? *path_ + '.' + name : name);
    }
  }
  innermost = this;
  context.layer = &path_;
}

Scope::~Scope() {
  innermost = outer_;
  context.layer = outer_path_;
}

}  // namespace gradus
