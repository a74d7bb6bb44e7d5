#include "nn/scope.hpp"

namespace gradus {
namespace {

thread_local Scope* innermost = nullptr;

// What `wanted` is called among `members` or below them; empty if it is not there.
std::string find_name(const Members& members, const Module& wanted) {
  for (const Member& member : members) {
    if (member.child == &wanted) return member.label();
  }
  for (const Member& member : members) {
    if (member.child == nullptr) continue;
    const std::string rest = find_name(member.child->each_member(), wanted);
    if (!rest.empty()) return member.label() + '.' + rest;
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
      if (siblings.empty()) siblings = outer_->module_.each_member();
      const std::string name = find_name(siblings, module);
      if (!name.empty()) path_ = std::make_shared<std::string>(path_ ? *path_ + '.' + name : name);
    }
  }
  innermost = this;
  context.layer = &path_;
}

bool Scope::was_missed_by_eval() const {
  const bool nameless = outer_ != nullptr && path_ == outer_->path_;
  return nameless && module_.training && !outer_->module_.training;
}

Scope::~Scope() {
  innermost = outer_;
  context.layer = outer_path_;
}

}  // namespace gradus
