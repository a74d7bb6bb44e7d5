// Learning is walking downhill on the loss. Three ways to walk, each by hand and then by the
// library. Run this with `./run lesson 6`.
#include "nn/nn.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// `line` holds both parameters: the weight, then the bias.
Tensor loss_of(const Tensor& line, const Tensor& times) {
  const Tensor heights = tensor({7, 5, 3, 1}, float64);
  const Tensor guesses = select(line, 0, 0) * times + select(line, 0, 1);
  return mean(pow(guesses - heights, 2));
}

Tensor flat_line() { return zeros({2}, float64).requires_grad(); }

// A walker turns each gradient into the step to subtract. With no momentum, this is plain descent.
struct Descent {
  double rate;
  double momentum = 0;
  Tensor velocity = zeros({2}, float64);

  Tensor step_for(const Tensor& gradient) {
    velocity = momentum * velocity + gradient;
    return rate * velocity;
  }
};

struct AdamByHand {
  double rate;
  int steps = 0;
  Tensor average = zeros({2}, float64);
  Tensor average_square = zeros({2}, float64);

  Tensor step_for(const Tensor& gradient) {
    ++steps;
    average = 0.9 * average + 0.1 * gradient;
    average_square = 0.999 * average_square + 0.001 * gradient * gradient;
    // Both averages began at 0, so at first they are too small, by exactly these factors.
    const Tensor direction = average / (1 - std::pow(0.9, steps));
    const Tensor size = sqrt(average_square / (1 - std::pow(0.999, steps)));
    return rate * direction / (size + 1e-8);  // the 1e-8 keeps 0/0 away
  }
};

struct Walk {
  Tensor line = flat_line();
  std::vector<double> losses, weights, biases;  // before each step
};

template <class Walker>
Walk walk(Walker walker, const Tensor& times, int steps) {
  Walk path;
  const Tensor& line = path.line;
  for (int step = 0; step < steps; ++step) {
    const Tensor loss = loss_of(line, times);
    path.losses.push_back(loss.item());
    path.weights.push_back(line.at({0}));
    path.biases.push_back(line.at({1}));
    line.zero_grad();
    loss.backward();
    line.assign(line - walker.step_for(line.grad()));  // overwrites its numbers
  }
  return path;
}

// The same loop with one of the library's optimizers. Returns the line that it ends on.
Tensor train(Optimizer&& optimizer, const Tensor& times, int steps) {
  Tensor line = optimizer.parameters[0];
  for (int step = 0; step < steps; ++step) {
    const Tensor loss = loss_of(line, times);
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
  }
  return line;
}

int main() {
  title("Lesson 6: Learning is walking downhill");

  section("One step");
  const Tensor hours = tensor({1, 2, 3, 4}, float64);
  const Tensor line = flat_line();
  const Tensor first_loss = loss_of(line, hours);
  first_loss.backward();
  say(R"(
    A candle is 7, 5, 3 and 1 cm tall after 1, 2, 3 and 4 hours. Our model is a straight line:

        guess = weight·time + bias

    A model's adjustable numbers are its parameters. One that multiplies an input is a weight, and
    one that is added is a bias. You can see that −2 and 9 would be perfect; the program starts at
    0 and 0. Its loss is the mean squared error, (7² + 5² + 3² + 1²) / 4 = {}.

    The gradient, for the weight and the bias, is {}. It points uphill, so we step the other way.
    It only holds nearby, so we scale it by a small number, the learning rate:

        parameter = parameter − rate·gradient)",
      first_loss, line.grad());
  line.assign(line - 0.05 * line.grad());
  claim(below(loss_of(line, hours).item(), first_loss.item()),
        "At a rate of 0.05 we step to {:.2f}, and the loss falls to {:.2f}.", line,
        loss_of(line, hours));
  say("To do this again and again is gradient descent. It is how every model here learns.");

  section("A rate too small, and a rate too large");
  const Walk timid = walk(Descent{0.002}, hours, 100);
  const Walk plain = walk(Descent{0.1}, hours, 100);
  const Walk reckless = walk(Descent{0.122}, hours, 100);
  say("Losses range so widely that we plot them on a log scale, where equal heights are equal "
      "factors.");
  draw(plot(
      {{"rate 0.002", timid.losses}, {"rate 0.1", plain.losses}, {"rate 0.122", reckless.losses}},
      {.title = "loss", .x_label = "step", .log_y = true}));
  claim(above(timid.losses.back(), 100 * plain.losses.back()),
        "After 100 steps, rate 0.002 has crept to a loss of {:.3g}. Rate 0.1 is at {:.2g}.",
        timid.losses.back(), plain.losses.back());
  claim(above(reckless.losses.back(), reckless.losses.front()),
        "At 0.122 each step overshoots the bottom and lands higher up the other side. The loss "
        "climbs to {:.5g}.",
        reckless.losses.back());

  section("Momentum");
  draw(
      plot({{"", plain.weights, plain.biases}},
           {.title = "the path at rate 0.1: weight against bias", .x_label = "bias", .height = 9}));
  say(R"(
    It zigzags, then crawls. Picture the loss as the height of the ground above this map: it is a
    narrow valley. Its steep sides limit the rate, and at that rate its gentle floor takes ages.
    So keep a velocity, as a rolling ball does. Pushes from side to side cancel, and pushes
    along the floor add up. The share that is kept, here 0.7, is the momentum:

        velocity = 0.7·velocity + gradient        parameter = parameter − rate·velocity)");
  const Walk rolling = walk(Descent{0.1, 0.7}, hours, 100);
  claim(below(rolling.losses.back(), plain.losses.back() / 1000) &&
            near(rolling.line, tensor({-2, 9}), 0.01),
        "After 100 steps, plain descent is at {:.3f}. Momentum has arrived: {:.3f}.", plain.line,
        rolling.line);

  section("Adam");
  const Tensor minutes = 60 * hours;
  const Tensor start = flat_line();
  say(R"(
    Now give the times in minutes. The first gradient becomes {}, and the rate must be tiny to
    keep the weight from overshooting. But then the bias hardly moves. Large models are full of
    such mismatches. The method called Adam gives each parameter a scale of its own:

        parameter = parameter − rate·(recent average of gradient) / √(recent average of gradient²)

    The first average is momentum again. Dividing by the second cancels the gradient's size, so a
    parameter that is pushed steadily one way moves by about the rate, however gentle the push.)",
      gradients(loss_of(start, minutes), {start})[0]);
  const Walk stuck = walk(Descent{0.00005, 0.7}, minutes, 700);
  const Walk adam = walk(AdamByHand{0.1}, minutes, 700);
  draw(plot({{"momentum, rate 0.00005", stuck.losses}, {"Adam, rate 0.1", adam.losses}},
            {.title = "loss", .x_label = "step", .log_y = true, .height = 9}));
  claim(above(stuck.losses.back(), 1) && near(adam.line, tensor({-2.0 / 60, 9}), 0.01),
        "Momentum is stuck at a loss of {:.3g}. Adam finds the line: {:.3f}.", stuck.losses.back(),
        adam.line);

  section("The library's optimizers");
  say(R"(
    An object that steps the parameters is an optimizer. The library has Adam, and SGD, which is
    the usual name for gradient descent. Every training loop from here on is these four lines:

        const Tensor loss = ...;      // forward
        optimizer.zero_grad();
        loss.backward();
        optimizer.step();)");
  const SgdOptions options{.learning_rate = 0.1, .momentum = 0.7};
  claim(near(train(SGD({flat_line()}, options), hours, 100), rolling.line, 1e-9) &&
            near(train(Adam({flat_line()}, {.learning_rate = 0.1}), minutes, 700), adam.line, 1e-9),
        "SGD and Adam end on the same lines as ours did, to nine decimal places.");

  return finish({
      .read = "nn/optimizers.cpp. Adam's arithmetic is in autograd/kernels/adam.cpp.",
      .breakpoint = "gradus::SGD::update",
      .look_at = "Use `next` and `print weight` to watch one step being taken.",
      .try_this = "Lower the rate of `reckless` until its loss falls: where is the edge? Then give "
                  "`rolling` a momentum of 1, a ball without friction, and plot its losses. Does "
                  "it ever come to rest?",
  });
}
