// A program that works out its own derivatives, in about 60 lines. Read main() first: it is the
// lesson, and it sends you up here when it is time. Run it with `./run lesson 1`.
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// One input of an operation, and the derivative of the operation's result with respect to it.
struct Link {
  int input;  // a place on the tape
  double local_derivative;
};

struct Entry {
  std::string name;
  double value;
  std::vector<Link> links;  // none for a number that we were given
  double grad = 0;          // d(final result) / d(this value), once backward() has run
};

std::vector<Entry> tape;  // every number computed so far, oldest first

// Stands in for a double, but writes each operation on the tape.
struct Number {
  int place;

  double value() const { return tape[place].value; }
  double grad() const { return tape[place].grad; }
  Number named(const std::string& name) const {
    tape[place].name = name;
    return *this;
  }
};

Number write_down(double value, const std::vector<Link>& links = {}) {
  tape.push_back({"", value, links});
  return {static_cast<int>(tape.size()) - 1};
}

// d(a + b)/da = 1, and d(a + b)/db = 1.
Number operator+(Number a, Number b) {
  return write_down(a.value() + b.value(), {{a.place, 1}, {b.place, 1}});
}

// d(a·b)/da = b, and d(a·b)/db = a.
Number operator*(Number a, Number b) {
  return write_down(a.value() * b.value(), {{a.place, b.value()}, {b.place, a.value()}});
}

// The chain rule, for one operation. It is += because an input may have other users too.
void pass_back(Number number) {
  const Entry& entry = tape[number.place];
  for (const Link& link : entry.links) {
    Entry& input = tape[link.input];
    input.grad += entry.grad * link.local_derivative;
    table_row("{} hands {} {:>2} × {:<2}   so {}.grad is now {}", entry.name, input.name,
              entry.grad, link.local_derivative, input.name, input.grad);
  }
}

void start_from(Number result) {
  for (Entry& entry : tape) entry.grad = 0;
  tape[result.place].grad = 1;  // dy/dy
}

void backward(Number result) {
  start_from(result);
  for (int place = result.place; place >= 0; --place) pass_back({place});
}

double formula(double a, double b) { return (a + b) + a * b + (a + b) * (a * b); }

int main() {
  title("Lesson 1: How a program finds its own derivatives");
  say(R"(
    A model is a formula with adjustable numbers in it. To train it is to adjust them, a little at
    a time, until its answers are good. For each number we need to know: if this one grew a little,
    how would the result change? That is a derivative, and all of this course rests on it.

    A line that starts with ✓ is a claim that the program has just checked.)");

  section("The slow way");
  const double nudge = 1e-6;
  const double slope_a = (formula(3 + nudge, 4) - formula(3, 4)) / nudge;
  const double slope_b = (formula(3, 4 + nudge) - formula(3, 4)) / nudge;
  say(R"(
    Here is a small formula, one operation at a time. At a = 3 and b = 4 it gives y = {}.

        u = a + b      v = a·b      s = u + v      p = u·v      y = s + p

    We write dy/da for the derivative of y with respect to a, while b is held still. To estimate
    it, add a tiny nudge to a, run the formula again, and divide the change in y by the nudge.)",
      formula(3, 4));
  claim(near(slope_a, 45, 0.01) && near(slope_b, 37, 0.01),
        "A nudge of {:f} gives dy/da ≈ {:.3f} and dy/db ≈ {:.3f}.", nudge, slope_a, slope_b);
  say(R"(
    The list of all these derivatives, one for each input, is called the gradient. Nudging costs
    one more run for each input, so a model with a million adjustable numbers would run a million
    times for one adjustment. We want the whole gradient for about the price of one run.)");

  section("Forward: write everything down");
  say(R"(
    Each single operation has an easy derivative of its own, a local one. If u = a + b, then
    du/da = 1. If v = a·b, then dv/da = b. At the top of tutorials/lesson_01_derivatives.cpp is a
    type, Number, whose + and * note these on a list, the tape, while they compute. Running the
    formula like this is the forward pass:)");
  const Number a = write_down(3).named("a");
  const Number b = write_down(4).named("b");
  const Number u = (a + b).named("u");
  const Number v = (a * b).named("v");
  const Number s = (u + v).named("s");
  const Number p = (u * v).named("p");
  const Number y = (s + p).named("y");
  for (const Entry& entry : tape) {
    std::string links;
    for (const Link& link : entry.links) {
      links += fmt::format("    d{}/d{} = {:<2}", entry.name, tape[link.input].name,
                           link.local_derivative);
    }
    table_row("{} = {:<3}{}", entry.name, entry.value, links);
  }

  section("Backward: the chain rule");
  say(R"(
    The chain rule says that derivatives multiply along a path: a change in u reaches y through p
    with the factor dy/dp · dp/du. It also reaches y through s, and the two paths add:

        dy/du = dy/dp · dp/du + dy/ds · ds/du

    So give every number a `grad`, to hold the derivative of y with respect to it. Start with
    y.grad = 1 and go up the tape, newest first. Each number hands each of its inputs its own grad
    times the local derivative. This is the backward pass, also called backpropagation:)");
  backward(y);
  claim(near(a.grad(), slope_a, 0.01) && near(b.grad(), slope_b, 0.01),
        "One pass gives both derivatives, {} and {}, and they agree with nudging.", a.grad(),
        b.grad());

  section("Why the order matters");
  say(R"(
    Why newest first? Suppose that we follow the links as they come instead: from y to s, on to
    s's inputs u and v, and only then to p. Every number still takes exactly one turn.)");
  start_from(y);
  for (const Number number : {y, s, u, v, p}) pass_back(number);
  claim(below(a.grad(), slope_a - 1), "Now dy/da comes out as {}, which is wrong.", a.grad());
  say(R"(
    u and v took their turns before p had handed them its share, and that share never reached a
    and b. A number must wait for everything that used it. Whatever used it was computed later
    than it was, so newest first is always safe.)");

  section("The library does the same");
  say(R"(
    What we have built is called automatic differentiation, or autograd. In the Gradus library our
    Number is called Tensor, and requires_grad() marks the inputs whose derivatives we want.)");
  const Tensor library_a = tensor(3).requires_grad();
  const Tensor library_b = tensor(4).requires_grad();
  const Tensor library_u = library_a + library_b;
  const Tensor library_v = library_a * library_b;
  const Tensor library_y = library_u + library_v + library_u * library_v;
  library_y.backward();
  claim(
      near(library_a.grad().item(), slope_a, 0.01) && near(library_b.grad().item(), slope_b, 0.01),
      "After backward(), the library's grad() is {} for a and {} for b.", library_a.grad(),
      library_b.grad());

  return finish({
      .read = "autograd/ops/arithmetic.cpp. Find the derivatives of + and * in add() and "
              "multiply().",
      .breakpoint = "pass_back",
      .look_at = "At each stop, `next` and `print entry` show the number whose turn it is. "
                 "Lesson 4 teaches the debugger, so you can leave the breakpoints until then.",
      .try_this = "In pass_back(), change += to =. Work out on paper what dy/da will be, then run "
                  "the lesson again. A claim that no longer holds gets a ✗, and no harm is done.",
  });
}
