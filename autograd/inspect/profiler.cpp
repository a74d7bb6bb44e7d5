#include "autograd/inspect/profiler.hpp"

#include <algorithm>
#include <chrono>

#include "autograd/inspect/names.hpp"
#include "autograd/inspect/terminal.hpp"

namespace gradus {
namespace {

double clock_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void add_time(Profiler::Time& total, const Profiler::Time& more) {
  total.calls += more.calls;
  total.forward += more.forward;
  total.backward += more.backward;
}

// The slowest first.
std::string time_table(const char* heading, const Profiler::Times& times, double total) {
  std::multimap<double, std::string, std::greater<>> slowest;
  for (const auto& [name, time] : times) slowest.emplace(time.forward + time.backward, name);
  std::string text = terminal::heading(fmt::format("{:<44}{:>8}{:>12}{:>13}{:>7}", heading, "calls",
                                                   "forward ms", "backward ms", "share"));
  for (const auto& [seconds, name] : slowest) {
    const Profiler::Time& time = times.at(name);
    const double share = total > 0 ? seconds / total : 0;
    text += terminal::line(fmt::format("{}{:>8}{:>12.3f}{:>13.3f}{:>6.1f}% {}",
                                       terminal::fit(name.empty() ? "(no layer)" : name, 44),
                                       time.calls, 1000 * time.forward, 1000 * time.backward,
                                       100 * share, terminal::bar(15 * share)));
  }
  return text;
}

}  // namespace

Profiler::Profiler() : created_(clock_seconds()), op_started_(created_), last_finished_(created_) {}

// An op's clock starts at its checks, so that what your program does between ops is left out. The
// ops inside a backward rule count towards the op whose rule it is.
void Profiler::on_check() {
  if (context.backward_of == nullptr) op_started_ = clock_seconds();
}

void Profiler::after_op(std::string_view op, std::span<const Input>, const Tensor&) {
  if (context.backward_of != nullptr) return;
  const double seconds = clock_seconds() - op_started_;
  add(Origin::here(op), {.calls = 1, .forward = seconds});
}

void Profiler::before_backward(const Node&, const Tensor&) { op_started_ = clock_seconds(); }

void Profiler::after_backward(const Node& node, const Tensor&, std::span<const Tensor>) {
  if (!node.is_leaf()) add(node.origin, {.backward = clock_seconds() - op_started_});
}

void Profiler::add(const Origin& origin, const Time& time) {
  add_time(by_op_[origin.op], time);
  add_time(by_path_[layer_name(origin.layer)], time);
  op_started_ = last_finished_ = clock_seconds();
}

Profiler::Times Profiler::by_layer(int depth) const {
  Times times;
  for (const auto& [path, time] : by_path_) {
    const std::vector<std::string> layers = enclosing_layers(path);
    const Index kept = std::min<Index>(depth, std::ssize(layers));
    add_time(times[kept > 0 ? layers[kept - 1] : ""], time);
  }
  return times;
}

std::string Profiler::table(int depth) const {
  Time all;
  for (const auto& [op, time] : by_op_) add_time(all, time);
  const double total = all.forward + all.backward;
  return fmt::format(
      "{}\n{}\n{:.3f} ms forward, {:.3f} ms backward, {:.3f} ms between ops (optimizer, data, "
      "...)\n",
      time_table("op", by_op_, total), time_table("layer", by_layer(depth), total),
      1000 * all.forward, 1000 * all.backward, 1000 * (last_finished_ - created_ - total));
}

}  // namespace gradus
