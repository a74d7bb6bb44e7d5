#include <cmath>
#include <cstdio>
#include <limits>
#include <random>
#include <sstream>

#include "autograd/autograd.hpp"
#include "autograd/inspect/heat_map.hpp"
#include "autograd/inspect/plot.hpp"
#include "autograd/inspect/progress_bar.hpp"
#include "tests/test.hpp"

using namespace gradus;

namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

void check_clean_and_narrow(const std::string& picture) {
  for (const std::string& line : lines_of(picture)) {
    REQUIRE(terminal::printable(line) == line);
    REQUIRE(terminal::width(line) <= 100);
  }
}

}  // namespace

TEST_CASE("text is measured in terminal columns") {
  CHECK(terminal::width("动物") == 4);
  CHECK(terminal::width("cafe\u0301") == 4);
  CHECK(terminal::fit("动物园", 4) == "动… ");
  CHECK(terminal::fit("é", 3, terminal::Align::right) == "  é");
}

TEST_CASE("control characters and broken bytes are spelt out") {
  CHECK(terminal::printable("\x1b[2J\r\n") == "\\x1b[2J\\r\\n");
  CHECK(terminal::printable(std::string("a\0b", 3)) == "a\\x00b");
  CHECK(terminal::printable("\xc2\x9b \xe4\xb8") == "\\x9b \\xe4\\xb8");
  CHECK(terminal::printable(std::string{'\xe2', '\x80', '\xae'}) == "\\u202e");
}

TEST_CASE("a heat map puts each value under its column and beside its row") {
  const std::string picture =
      heat_map({0, 1, 0.5, 0}, 2, 2, {.rows = {"猫", "a"}, .columns = {"x", "y"}, .colour = false});
  CHECK(picture ==
        "      x  y\n"
        "  猫  · ███\n"
        "   a ▒▒▒ ·\n"
        "\n"
        "     0 ··░░▒▒▓▓██ 1\n");
}

TEST_CASE("a tensor is drawn if it holds one matrix") {
  const Tensor x = tensor({{{1, 2, 3}, {4, 5, 6}}});
  CHECK(heat_map(transpose(x)) == heat_map({1, 4, 2, 5, 3, 6}, 3, 2));
  CHECK_THROWS_WITH(heat_map(zeros({2, 3, 3})), ContainsSubstring("[2, 3, 3]"));
}

TEST_CASE("values of both signs get a scale with zero in the middle") {
  const auto lines = lines_of(heat_map({-4, 0, 1}, 1, 3, {.colour = false}));
  CHECK(lines.at(1) == "  0 ≡≡≡ · ░░░");
  CHECK(lines.at(3) == "    -4 ≡≡==--··░░▒▒██ 4");
}

TEST_CASE("-inf and NaN are shown as such, and do not stretch the scale") {
  const std::vector<double> values = {2, -inf, not_a_number};
  CHECK_THAT(heat_map(values, 1, 3, {.numbers = true, .colour = false}),
             ContainsSubstring("2.00█ -inf   NaN"));
  CHECK_THAT(heat_map(values, 1, 3, {.colour = false}),
             ContainsSubstring("███-∞  ?") && ContainsSubstring("██ 2   ? is NaN"));
}

TEST_CASE("a large matrix keeps its lone peak and its lone NaN") {
  std::vector<double> values(size_t{300} * 500, 0.0);
  values[77777] = 9;
  values[1234] = not_a_number;
  const auto lines = lines_of(heat_map(values, 300, 500, {.colour = false}));
  CHECK_THAT(lines.at(1), ContainsSubstring("?"));
  CHECK_THAT(lines.at(1 + (155 / 5)), ContainsSubstring("█"));
}

TEST_CASE("colour is written only on request") {
  CHECK_THAT(heat_map({1}, 1, 1, {.colour = true}), ContainsSubstring("\x1b[48;5;229"));
  std::FILE* file = std::tmpfile();
  CHECK_FALSE(terminal::use_colour(file));
  std::fclose(file);
}

TEST_CASE("labels that do not match the data are an error") {
  CHECK_THROWS_WITH(heat_map({1, 2}, 1, 2, {.columns = {"a"}}),
                    ContainsSubstring("1 labels for 2 columns"));
  CHECK_THROWS_WITH(heat_map({1, 2}, 2, 2), ContainsSubstring("2 values"));
  CHECK_THROWS_WITH(plot({{"a", {1, 2}, {1}}}), ContainsSubstring("1 values of x and 2 of y"));
  CHECK_THROWS_WITH(bar_chart({"a"}, {1, 2}), ContainsSubstring("1 labels for 2 values"));
}

TEST_CASE("on a log axis, each tenfold drop is the same distance") {
  const auto lines = lines_of(plot({{"a", {100, 10, 1}}, {"b", {0}}},
                                   {.log_y = true, .width = 11, .height = 3, .colour = false}));
  CHECK(lines.at(0) == "  100 ┤•••");
  CHECK(lines.at(1) == "   10 ┤  ••••••");
  CHECK(lines.at(2) == "    1 ┤       ••••");
  CHECK_THAT(lines.at(5), ContainsSubstring("••• a   ooo b"));
  CHECK_THAT(lines.at(6), ContainsSubstring("1 point not drawn"));
}

TEST_CASE("bars are as long as their values, and negative ones point left") {
  CHECK(bar_chart({"up", "down"}, {3, -1}, {.width = 4, .colour = false}) ==
        "    up   3  │███\n"
        "  down  -1 █│\n");
}

TEST_CASE("any data with any labels gives clean lines within 100 columns") {
  std::mt19937 random(1);
  const std::vector<std::string> words = {"",       "7",  "动物",     "\x1b[31m",           "a\nb",
                                          "\u0301", "🙂", "\xff\xfe", std::string(150, 'w')};
  const std::vector<double> odd = {inf, -inf, not_a_number, 0, 1e30, -1e-30};
  const auto labels = [&](size_t count) {
    std::vector<std::string> result(count);
    for (std::string& label : result) label = words[random() % words.size()];
    return result;
  };
  for (int trial = 0; trial < 60; ++trial) {
    const int rows = static_cast<int>(random() % 4);
    const int columns = static_cast<int>(random() % (trial % 2 == 0 ? 8 : 200));
    std::vector<double> values(static_cast<size_t>(rows) * columns);
    std::normal_distribution<double> normal(trial % 5, std::pow(10, (trial % 7) - 4));
    for (double& value : values) {
      value = trial % 3 == 0 && random() % 9 == 0 ? odd[random() % odd.size()] : normal(random);
    }
    const std::string title = labels(1)[0];
    CAPTURE(trial);
    check_clean_and_narrow(heat_map(values, rows, columns,
                                    {.title = title,
                                     .rows = labels(rows),
                                     .columns = labels(columns),
                                     .numbers = trial % 4 == 0,
                                     .colour = false}));
    check_clean_and_narrow(plot({{title, values}, {labels(1)[0], {1}}}, {.title = title,
                                                                         .x_label = title,
                                                                         .log_y = trial % 4 == 1,
                                                                         .width = 200,
                                                                         .colour = false}));
    check_clean_and_narrow(plot({{"", values}}, {.colour = false}));
    check_clean_and_narrow(bar_chart(labels(values.size()), values, {.colour = false}));
  }
}

TEST_CASE("in a log, a progress bar is five plain lines") {
  std::FILE* file = std::tmpfile();
  ProgressBar progress("copy", 1000, file);
  for (int step = 1; step <= 1000; ++step) progress.update(step, 1.0 / step, "rate\r0.1");
  std::string text(1000, ' ');
  std::fseek(file, 0, SEEK_SET);
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);

  check_clean_and_narrow(text);
  const auto lines = lines_of(text);
  REQUIRE(lines.size() == 5);
  CHECK_THAT(lines[0], StartsWith("copy   200/1000  loss 0.0050  rate\\r0.1") && EndsWith("left"));
  CHECK_THAT(lines[4], StartsWith("copy  1000/1000  loss 0.0010"));
}
