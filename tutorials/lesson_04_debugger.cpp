// Stop a program in the middle of a pass and look around. Run this with `./run lesson 4`, and
// follow along in a second terminal with `./run debug 4`.
#include "autograd/inspect/inspect.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// Each row is a point on a map. How far are the points from their targets, in all?
Tensor total_distance(const Tensor& points, const Tensor& targets) {
  const Tensor offsets = points - targets;  // [points, 2]
  const Tensor squares = pow(offsets, 2);
  const Tensor row_sums = sum(squares, 1);  // [points]
  const Tensor distances = sqrt(row_sums);
  observe("offsets", offsets);  // so that the lesson can print what you see in the debugger
  observe("row_sums", row_sums);
  observe("distances", distances);
  return sum(distances);
}

// The same, but sqrt never sees a 0.
Tensor safe_total_distance(const Tensor& points, const Tensor& targets) {
  const double epsilon = 1e-12;
  return sum(sqrt(sum(pow(points - targets, 2), 1) + epsilon));
}

// One line for each op of the backward pass, as `step-backward` would show them.
void trace_backward(const Tensor& loss) {
  const auto in_a_line = [](const Tensor& x) { return fmt::format("{:.2f}", reshape(x, {-1})); };
  table_row("{:<12}{:<32}{}", "op", "gradient in", "gradient out");
  const BackwardStepper stepper("*", [&](const BackwardStep& step) {
    if (step.node.is_leaf()) return;
    table_row("{:<12}{:<32}{}", step.node.origin.op, in_a_line(step.grad),
              in_a_line(step.input_grads[0]));
  });
  loss.backward();
}

int main() {
  title("Lesson 4: Step through both passes, and hunt down a NaN");
  say(R"(
    A wrong model seldom crashes. It just gives wrong numbers, and the last number does not say
    where they went wrong. A debugger stops a program on any line and shows you its variables.
    Open a second terminal beside this one, and type there the commands that you see here:

        ./run debug 4          starts this lesson in the debugger, and stops at the top of main)");

  section("The forward pass");
  say(R"(
    Our loss is the total distance of two points from their targets. By Pythagoras, a distance is
    the square root of a sum of squares. A place where the debugger is to stop is a breakpoint.

        break total_distance   sets one at the start of that function
        continue               runs until it gets there, and shows the line that will run next
        next                   runs that one line; do this four times
        print offsets          shows a variable; try row_sums and distances too

    You should find these:)");
  const Tensor targets = tensor({{1, 1}, {2, 2}});
  const Tensor points = tensor({{4, 5}, {2, 4}}).requires_grad();
  const Recorder recorder;
  const Tensor loss = total_distance(points, targets);
  show({{"points", points},
        {"targets", targets},
        {"offsets", recorder["offsets"]},
        {"row_sums", recorder["row_sums"]},
        {"distances", recorder["distances"]}});
  claim(near(loss.item(), 5 + 2), "The loss is the sum of the distances, {}.", loss);
  say(R"(
    Where `next` goes over a call, `step` goes into it, and `finish` comes back out. In Gradus an
    op has done its work when it returns, so you can step all the way down to the arithmetic.)");

  section("The backward pass");
  say(R"(
    The backward pass has no lines in our file to stop on. It is the library calling one rule after
    another. So Gradus adds commands of its own to the debugger; `gradus` lists them all.

        break-backward         stops at each op of the backward pass, or at the one you name
        continue               shows the op's forward line, and the gradient coming in
        step-backward          runs its rule, and stops at the next op; do this four times

    The ops come in reverse, and what goes out of each comes into the next. Matrices are written
    here in one line:)");
  trace_backward(loss);
  say(R"(
    Check the second line on paper. The slope of √t is 1 / (2·√t), which is 1/10 at t = 25 and 1/4
    at t = 4. Each is multiplied by the 1 that came in.)");
  claim(near(points.grad(), recorder["offsets"] / unsqueeze(recorder["distances"], 1)),
        "In the end, each point's gradient is its offset over its distance: a step of length 1 "
        "straight away from its target.");

  section("A NaN");
  say(R"(
    A float can hold two things that are no ordinary numbers. inf, infinity, comes of 1/0 or of a
    result too large to store. NaN, "not a number", comes of a question with no answer, such as 0/0
    or inf × 0. Arithmetic on a NaN gives NaN, so one is soon everywhere, far from where it began.

    Let us move the second point exactly onto its target. That ought to be good news.)");
  const Tensor arrived = tensor({{4, 5}, {2, 2}}).requires_grad();
  const Tensor better_loss = total_distance(arrived, targets);
  better_loss.backward();
  show({{"points", arrived}, {"loss", better_loss}, {"gradient", arrived.grad()}});
  claim(near(better_loss.item(), 5) && std::isnan(arrived.grad().at({1, 0})),
        "The loss is fine, but the gradient holds NaN. Which of the five ops is to blame?");

  section("The hunt");
  say(R"(
    You could step through all of them, but a real model has thousands. Have the debugger watch:

        delete                 removes the breakpoints so far; answer y
        break-nan              stops at the first op to make an inf or a NaN, in either pass
        continue               stops at a division, inside the backward rule of one of our ops

    Without a debugger, a NanFinder object in your code keeps the same watch. It reports:)");
  std::string report;
  try {
    const NanFinder finder;
    total_distance(arrived, targets).backward();
  } catch (const Error& error) {
    report = error.summary;
  }
  draw(report);
  say("The whole backward pass shows how the trouble spreads:");
  trace_backward(total_distance(arrived, targets));
  claim(report.starts_with("sqrt"),
        "The NaN shows up in pow, as inf × 0, but sqrt is to blame: its slope at 0 is infinite.");

  section("The cure");
  say(R"(
    Keep sqrt away from 0, by adding a number too small to matter elsewhere. Such a number is called
    an epsilon, and you will meet one beside most roots and divisions in the library.

        sqrt(row_sums + 1e-12))");
  arrived.zero_grad();
  const Tensor safe_loss = safe_total_distance(arrived, targets);
  safe_loss.backward();
  show({{"loss", safe_loss}, {"gradient", arrived.grad()}});
  claim(near(safe_loss, better_loss) && near(arrived.grad(), tensor({{0.6, 0.8}, {0, 0}})),
        "The loss is the same, and the point that has arrived gets a gradient of 0. Type `quit` to "
        "leave the debugger.");

  return finish({
      .read = "sqrt() in autograd/ops/functions.cpp, to see the division by 0. docs/debugging.md "
              "has all the commands, and shows how to debug in an editor.",
      .breakpoint = "gradus::sqrt",
      .look_at = "`print x`, then `up` to see the line that called it, and its variables.",
      .try_this =
          "In total_distance(), replace pow(offsets, 2) with offsets alone, and move the first "
          "point of `arrived` to {0, 0}. Which op makes the first NaN now, and in which pass?",
  });
}
