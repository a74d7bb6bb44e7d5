// The library's backward pass: what it records, what it adds up, and how to extend it and check
// your work. Run this with `./run lesson 3`.
#include "autograd/inspect/inspect.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// How far w·x is from the target, as one number.
Tensor loss_of(const Tensor& w, const Tensor& x, const Tensor& target) {
  const Tensor guess = (w * x).named("guess");
  const Tensor error = (guess - target).named("error");
  return sum(pow(error, 2)).named("loss");
}

// An op of our own: compute the result, then record it with a rule for its input. array() is the
// result's bare numbers, without the graph that * made. d(x³)/dx = 3x².
Tensor cube(const Tensor& x) {
  const Tensor result = x * x * x;
  return record("cube", result.array(), {x, [x](const Tensor& grad) { return grad * 3 * x * x; }});
}

// The same, with the commonest mistake there is in a rule.
Tensor faulty_cube(const Tensor& x) {
  const Tensor result = x * x * x;
  return record("faulty_cube", result.array(), {x, [x](const Tensor&) { return 3 * x * x; }});
}

// The gradient of function(x), by lesson 1's slow way. Nudging both up and down is more exact.
template <class Function>
Tensor by_nudging(Function function, const Tensor& x) {
  const double nudge = 1e-6;
  Tensor slopes = zeros(x.shape(), float64);
  for (Index i = 0; i < x.numel(); ++i) {  // an Index is an integer; numel() counts the elements
    const Tensor change = zeros(x.shape(), float64);
    change.set({i}, nudge);
    slopes.set({i}, (function(x + change) - function(x - change)).item() / (2 * nudge));
  }
  return slopes;
}

int main() {
  title("Lesson 3: Gradients of tensors, and how to check them");

  section("The graph");
  const Tensor w = tensor({1, 1, 1}).requires_grad().named("w");
  const Tensor x = tensor({1, 2, 3}).named("x");
  const Tensor target = tensor({2, 2, 2}).named("target");
  const Tensor loss = loss_of(w, x, target);
  say(R"(
    Here is a tiny model. Its adjustable numbers are w = {}, its input is x = {}, and we would like
    its guess, w * x, to equal the target {}. To say how wrong it is, square the errors and add
    them up. One number that measures wrongness is called a loss. Ours is {}.

    An operation on tensors is an op. The library keeps no single tape: each result remembers the
    op that made it and that op's inputs. Together these links form the graph. Each line of this
    picture is made from the one below it, and gives the op, its result's shape and its source line:)",
      w, x, target, loss);
  draw(graph_text(loss));
  say(R"(
    The graph ends at its leaves (○), the tensors that we marked with requires_grad(). x and the
    target need no gradient, so they are left out. Each op (●) has a backward rule, which is lesson
    1's "own grad times local derivative" for a whole tensor.)");

  section("A gradient has the shape of its tensor");
  say(R"(
    On paper: the derivative of error² is 2·error, and that of the error with respect to w is x.
    So the gradient of the loss, with one derivative for each element of w, is 2·error·x.)");
  const Tensor error = w * x - target;
  const Tensor by_hand = 2 * error * x;
  loss.backward();
  show({{"error", error}, {"2 * error * x", by_hand}, {"w.grad()", w.grad()}});
  claim(near(w.grad(), by_hand),
        "backward() agrees. The signs say that the loss would fall if "
        "the first element of w grew, or if the last shrank.");
  const Tensor shared = tensor(1).requires_grad();
  loss_of(shared, x, target).backward();
  claim(near(shared.grad(), sum(by_hand)),
        "Broadcast one number in place of w, and it is used three times, so it gets the sum: {}.",
        shared.grad());

  section("Gradients pile up");
  say("Now run the same forward and backward pass twice more, with nothing changed.");
  for (int pass = 2; pass <= 3; ++pass) {
    loss_of(w, x, target).backward();
    table_row("after pass {}, w.grad() is {}", pass, w.grad());
  }
  claim(near(w.grad(), 3 * by_hand), "backward() adds to grad(). It does not replace it.");
  say(R"(
    This is lesson 1's += again. It lets you gather the gradient of a large job piece by piece.
    But it also means that you must call zero_grad() before each fresh gradient, and nothing will
    complain if you forget.)");
  w.zero_grad();
  loss_of(w, x, target).backward();
  claim(near(w.grad(), by_hand), "After zero_grad(), one pass gives {} again.", w.grad());
  say(R"(
    We ran the forward pass anew each time because backward() frees the graph as it goes, to save
    memory. When you want no gradient at all, a NoGrad object stops the recording while it lives.)");
  {
    const NoGrad no_grad;
    claim(!loss_of(w, x, target).needs_grad(), "Under NoGrad, the loss has no graph.");
  }

  section("An op of your own");
  say(R"(
    An op is a result and a rule, handed to record(). The rule gets `grad`, the gradient of the
    loss with respect to the op's result, and returns the gradient with respect to the op's input.
    This lesson's source has two ops for x³, with these rules:

        cube            return grad * 3 * x * x;
        faulty_cube     return 3 * x * x;

    Both run without complaint. To find out which is right, nudge. A tiny nudge would drown in the
    rounding of a float32, so we use float64, a C++ double. The loss is the cubes' mean, or average.)");
  const Tensor point = tensor({1, 2, 3}, float64).requires_grad();
  const Tensor nudged = by_nudging([](const Tensor& t) { return mean(cube(t)); }, point);
  // gradients() returns what backward() would add to grad().
  const Tensor right = gradients(mean(cube(point)), {point})[0];
  const Tensor wrong = gradients(mean(faulty_cube(point)), {point})[0];
  show({{"x", point}, {"by nudging", nudged}, {"cube", right}, {"faulty_cube", wrong}});
  claim(
      near(right, nudged) && near(wrong, 3 * nudged),
      "cube() is right. faulty_cube() dropped the chain rule, and with it the mean's factor 1/3.");
  claim(
      near(gradients(sum(faulty_cube(point)), {point})[0], 3 * point * point),
      "Had we tested with sum(), `grad` would have been all ones and the fault would have passed.");

  section("gradcheck");
  say(R"(
    So one loss is not enough. The library's gradcheck() nudges every input element and watches
    every output element. Use it on each rule that you write.)");
  const GradcheckResult good = gradcheck(cube, point);
  const GradcheckResult bad = gradcheck(faulty_cube, point);
  draw(good.report);
  draw(bad.report);
  claim(good.passed && !bad.passed, "It passes cube() and catches faulty_cube().");

  return finish({
      .read = "autograd/graph.hpp for what record() keeps, then propagate() in "
              "autograd/backward.cpp: lesson 1's loop, newest first.",
      .breakpoint = "gradus::backward_step",
      .look_at = "It stops once for each op. `print grad` shows the gradient that is arriving.",
      .try_this = "Write an op for 1/x, with its rule, and give it to gradcheck(). Then leave out "
                  "the minus sign, and see what gradcheck() makes of that.",
  });
}
