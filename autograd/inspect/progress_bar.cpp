#include "autograd/inspect/progress_bar.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>

#include "autograd/format.hpp"
#include "autograd/inspect/terminal.hpp"

namespace gradus {
namespace {

using namespace terminal;

constexpr int plain_lines = 5;
constexpr auto redraw_interval = std::chrono::milliseconds(80);
constexpr auto longest_silence = std::chrono::minutes(1);  // in the log of a long run

std::string duration_text(double seconds) {
  if (seconds < 59.5) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
  const long whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

// A line that wraps cannot be redrawn, so it has to stop short of the window's edge.
int usable_columns(std::FILE* stream) {
  winsize window{};
  ioctl(fileno(stream), TIOCGWINSZ, &window);
  return std::min(window.ws_col > 0 ? window.ws_col - 1 : 79, page_width);
}

}  // namespace

ProgressBar::ProgressBar(std::string_view label, int64_t steps, std::FILE* stream)
    : label_(label),
      steps_(std::max<int64_t>(steps, 1)),
      stream_(stream),
      interactive_(is_interactive(stream)) {}

void ProgressBar::update(int64_t step, double loss, std::string_view extra) {
  const Clock::time_point now = Clock::now();
  if (first_step_ < 0) first_step_ = previous_step_ = std::max<int64_t>(step - 1, 0);
  const bool finished = step >= steps_;
  const bool milestone = step * plain_lines / steps_ > previous_step_ * plain_lines / steps_;
  const bool due = interactive_ ? now - drawn_ >= redraw_interval
                                : milestone || now - std::max(drawn_, started_) >= longest_silence;
  previous_step_ = step;
  if (!due && !finished) return;
  drawn_ = now;

  const std::string status =
      fmt::format("{:>{}}/{}  loss {:.4f}  {}{}{}", step, std::to_string(steps_).size(), steps_,
                  loss, extra, extra.empty() ? "" : "  ", time_text(step, now));
  if (interactive_) {
    const bool colour = use_colour(stream_);
    const int columns = usable_columns(stream_);
    const std::string label = shorten(label_, columns / 4);
    const int bar_width = columns / 4;
    const double done = std::min(1.0, static_cast<double>(step) / static_cast<double>(steps_));
    const int filled = static_cast<int>(done * bar_width);
    fmt::print(stream_, "\r{} {}{} {}\x1b[K", bold(label, colour),
               styled(repeat("━", filled), "38;5;33", colour),
               dim(repeat(colour ? "━" : "·", bar_width - filled), colour),
               shorten(status, columns - width(label) - bar_width - 2));
    line_open_ = true;
    if (finished) end_line();
  } else {
    fmt::print(stream_, "{}\n", printable(label_ + "  " + status));
  }
  std::fflush(stream_);
}

void ProgressBar::end_line() {
  if (line_open_) std::fputc('\n', stream_);
  line_open_ = false;
}

std::string ProgressBar::time_text(int64_t step, Clock::time_point now) const {
  const double elapsed = std::chrono::duration<double>(now - started_).count();
  if (step >= steps_) return "in " + duration_text(elapsed);
  const double per_step = elapsed / static_cast<double>(std::max<int64_t>(step - first_step_, 1));
  return duration_text(per_step * static_cast<double>(steps_ - step)) + " left";
}

}  // namespace gradus
