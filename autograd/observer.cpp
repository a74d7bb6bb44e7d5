#include "autograd/observer.hpp"

namespace gradus {

Observer::~Observer() {
  Observer** link = &context.observer;
  while (*link != nullptr && *link != this) link = &(*link)->older_;
  if (*link == this) *link = older_;
}

std::vector<Observer*> observers() {
  std::vector<Observer*> all;
  for (Observer* one = context.observer; one != nullptr; one = one->older_) all.push_back(one);
  return all;
}

void observe(std::string_view name, const Tensor& value) {
  for (Observer* observer : observers()) observer->on_observe(name, value);
}

}  // namespace gradus
