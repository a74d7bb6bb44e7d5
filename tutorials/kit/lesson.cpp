#include "tutorials/kit/lesson.hpp"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace lesson {
namespace {

using gradus::Tensor;
namespace terminal = gradus::terminal;

// How many columns the terminal has. A pipe has as many as a drawing may need.
int window_width() {
  winsize window{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
  return window.ws_col > 0 ? window.ws_col : terminal::page_width;
}

int prose_width() { return std::clamp(window_width(), 40, 96); }

const std::string indent = "    ";

int sections = 0;
int failed_claims = 0;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// A blank line goes between blocks, but not between the rows of a table or within a run of claims.
enum class Block { none, text, table, claims };
void print(Block block, std::string_view text) {
  static Block previous = Block::none;
  const bool gap = previous != Block::none && (block != previous || block == Block::text);
  previous = block;
  fmt::print("{}{}", gap ? "\n" : "", text);
  std::fflush(stdout);  // so that it is on screen at a breakpoint or a crash
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// Colour codes, which run from an escape to an "m", take no room.
int visible_width(std::string line) {
  for (auto code = line.find('\x1b'); code != std::string::npos; code = line.find('\x1b', code)) {
    line.erase(code, line.find('m', code) - code + 1);
  }
  return terminal::width(line);
}

int width_of(const std::vector<std::string>& lines) {
  int most = 0;
  for (const std::string& line : lines) most = std::max(most, visible_width(line));
  return most;
}

// A short formula or a shape, such as a + b or [2, 3], counts as one word, to stay on one line.
std::vector<std::string> words_of(std::string_view text) {
  const auto is_sign = [](const std::string& word) {
    return std::string_view(" = ≈ + − × · / ").find(" " + word + " ") != std::string_view::npos;
  };
  std::vector<std::string> words;
  std::istringstream stream{std::string(text)};
  bool unfinished = false;
  for (std::string word; stream >> word;) {
    const bool has_room = !words.empty() && terminal::width(words.back()) < 40;
    if (has_room && (unfinished || is_sign(word))) {
      words.back() += (words.back().ends_with('[') ? "" : " ") + word;
    } else {
      words.push_back(word);
    }
    const std::string& last = words.back();
    unfinished = is_sign(word) || std::ranges::count(last, '[') > std::ranges::count(last, ']');
  }
  return words;
}

// The words of `text` in lines that fit the page, each but the first after `margin` spaces.
std::string fill(std::string_view text, int margin = 0) {
  std::string filled;
  int column = margin;
  for (const std::string& word : words_of(text)) {
    const int width = terminal::width(word);
    if (column > margin && column + 1 + width > prose_width()) {
      filled += "\n" + std::string(margin, ' ');
      column = margin;
    }
    const int space = column > margin ? 1 : 0;
    filled += std::string(space, ' ') + word;
    column += space + width;
  }
  return filled.empty() ? "" : filled + "\n";
}

void wait_for_enter() {
  const bool watched = terminal::is_interactive(stdin) && terminal::is_interactive(stdout);
  if (!watched || environment("GRADUS_PAUSE") == "no") return;
  // An Enter that was typed ahead has moved the cursor already, so it gets no prompt to rub out.
  pollfd keyboard{STDIN_FILENO, POLLIN, 0};
  const bool prompt = poll(&keyboard, 1, 0) == 0;
  if (prompt) fmt::print("\n{}", terminal::dim("Press Enter to go on, or Ctrl-C to leave."));
  std::fflush(stdout);
  int key = 0;
  while (key != '\n' && key != EOF) key = std::getchar();
  if (prompt) fmt::print("{}\x1b[2F\x1b[J", key == EOF ? "\n" : "");
}

}  // namespace

std::uint64_t seed() {
  const std::string_view text = environment("GRADUS_SEED");
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (!text.empty() && (error != std::errc() || end != text.end())) {
    fmt::print(stderr, "GRADUS_SEED must be a whole number, 0 or more, not \"{}\".\n",
               terminal::printable(text));
    std::exit(2);
  }
  return number;
}

void title(std::string_view text) {
  gradus::manual_seed(seed());
  print(Block::text, terminal::heading(text) + terminal::repeat("═", terminal::width(text)) + "\n");
  if (window_width() < terminal::page_width) {
    say("Tables and pictures need up to {} columns, and this window has {}. Widen it if you can.",
        terminal::page_width, window_width());
  }
}

void section(std::string_view heading) {
  if (sections++ > 0) wait_for_enter();
  const std::string rule = terminal::repeat("─", prose_width() - 4 - terminal::width(heading));
  print(Block::text, fmt::format("── {} {}\n", terminal::bold(heading), rule));
}

void draw(std::string_view picture) {
  print(Block::text, fmt::format("{}{}", picture, picture.ends_with('\n') ? "" : "\n"));
}

void draw_beside(const std::vector<std::string>& pictures) {
  std::vector<std::string> page;
  const auto print_page = [&] {
    std::string text;
    for (const std::string& line : std::exchange(page, {})) text += terminal::line(line);
    draw(text);
  };
  for (const std::string& picture : pictures) {
    const std::vector<std::string> lines = lines_of(picture);
    if (!page.empty() && width_of(page) + 4 + width_of(lines) > prose_width()) print_page();
    const int left = width_of(page);
    page.resize(std::max(page.size(), lines.size()));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      page[i] += terminal::repeat(" ", left - visible_width(page[i])) + indent + lines[i];
    }
  }
  print_page();
}

void show(const std::vector<std::pair<std::string, Tensor>>& tensors) {
  std::vector<std::string> pictures;
  pictures.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) pictures.push_back(name + "\n" + to_string(tensor));
  draw_beside(pictures);
}

void print_prose(std::string_view text) {
  std::string page;
  std::string paragraph;
  std::size_t margin = std::string::npos;
  for (const std::string& line : lines_of(text)) {
    const std::size_t depth = line.find_first_not_of(' ');
    const bool blank = depth == std::string::npos;
    if (page.empty() && paragraph.empty()) margin = depth;
    if (!blank && depth <= margin) {
      paragraph += line + " ";
      continue;
    }
    page += fill(std::exchange(paragraph, ""));
    if (!page.empty()) page += (blank ? "" : line.substr(margin)) + "\n";
  }
  page += fill(paragraph);
  draw(page.substr(0, page.find_last_not_of('\n') + 1));
}

void print_table_row(std::string_view text) {
  print(Block::table, terminal::line(indent + std::string(text)));
}

Evidence near(double value, double expected, double tolerance, int line) {
  return {std::abs(value - expected) <= tolerance,
          fmt::format("it found {:.6g} instead of {:.6g}", value, expected), line};
}

Evidence near(const Tensor& value, const Tensor& expected, double tolerance, int line) {
  if (value.shape() != expected.shape()) {
    return {false, fmt::format("the shape is {}, not {}", value.shape(), expected.shape()), line};
  }
  const std::vector<double> values = value.values();
  const std::vector<double> wanted = expected.values();
  for (std::size_t i = 0; i < values.size(); ++i) {
    Evidence one = near(values[i], wanted[i], tolerance, line);
    if (!one.holds) return {false, fmt::format("at element {} {}", i, one.found), line};
  }
  return true;
}

Evidence below(double value, double limit, int line) {
  return {value < limit, fmt::format("{:.6g} is not below {:.6g}", value, limit), line};
}

Evidence above(double value, double limit, int line) {
  return {value > limit, fmt::format("{:.6g} is not above {:.6g}", value, limit), line};
}

Evidence operator&&(const Evidence& first, const Evidence& second) {
  return first.holds ? second : first;
}

void print_claim(const Evidence& evidence, std::string_view text) {
  const std::string mark =
      evidence.holds ? terminal::styled("✓", "32") : terminal::styled("✗", "31");
  print(Block::claims, mark + " " + fill(text, 2));
  if (evidence.holds) return;
  ++failed_claims;
  const std::string found = evidence.found.empty() ? "" : ": " + evidence.found;
  print(Block::claims,
        "  " + fill(fmt::format("Not so in this run, says line {}{}.", evidence.line, found), 2));
}

int finish(const Ending& ending) {
  section("Going further");
  const auto item = [](std::string_view label, std::string_view text) {
    return terminal::bold(terminal::fit(label, 12)) + fill(text, 12);
  };
  draw(item("Read next", ending.read));
  draw(item("Breakpoint", fmt::format("break {}", ending.breakpoint)) + item("", ending.look_at));
  draw(item("Try this", ending.try_this));
  if (failed_claims == 0) return 0;
  say("Claims marked ✗: {}. If you have changed the lesson, they show what your change did.",
      failed_claims);
  return environment("GRADUS_STRICT").empty() ? 0 : 1;
}

int skip(std::string_view reason) {
  print_prose(reason);
  return 77;  // what CMakeLists.txt tells CTest to count as skipped
}

}  // namespace lesson
