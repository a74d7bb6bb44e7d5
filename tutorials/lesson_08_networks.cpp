// A neural network: set by hand, then trained, then tested fairly. Run this with `./run lesson 8`.
#include "nn/nn.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

struct Examples {
  Tensor points;  // [count, 2]
  Tensor labels;  // [count]: 0 inside the diamond, 1 outside
};

Examples random_examples(Index count) {
  const Tensor points = 2 * rand({count, 2}) - 1;       // rand() is between 0 and 1
  return {points, to(sum(abs(points), 1) > 1, int32)};  // labels are whole numbers
}

struct Network : Module {
  explicit Network(Index units) : hidden(2, units), output(units, 2) {}
  Tensor operator()(const Tensor& points) const { return output(relu(hidden(points))); }
  Members members() const override { return {{"hidden", hidden}, {"output", output}}; }

  Linear hidden;
  Linear output;
};

// Returns the loss of every step. Our examples are in random order already; others need shuffling.
template <class Model>
std::vector<double> train(const Model& model, const Examples& data, Index batch_size, int steps) {
  const std::vector<Tensor> points = split(data.points, batch_size);
  const std::vector<Tensor> labels = split(data.labels, batch_size);
  Adam optimizer(model.parameters(), {.learning_rate = 0.02});
  std::vector<double> losses;
  for (int step = 0; step < steps; ++step) {
    const std::size_t batch = step % points.size();
    const Tensor loss = cross_entropy(model(points[batch]), labels[batch]);
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
    losses.push_back(loss.item());
  }
  return losses;
}

// In percent. argmax gives the position of the largest logit, which is the model's choice.
template <class Model>
double accuracy(const Model& model, const Examples& data) {
  const NoGrad no_grad;
  return 100 * mean(argmax(model(data.points), -1) == data.labels).item();
}

// The square as each model sees it, side by side: █ where it answers "inside".
using Logits = std::function<Tensor(const Tensor&)>;
void draw_maps(const std::vector<std::pair<std::string, Logits>>& models) {
  std::string picture = "    ";
  for (const auto& [name, model] : models) picture += fmt::format("{:<28}", name);
  for (int row = 0; row < 11; ++row) {
    picture += "\n";
    for (const auto& [name, model] : models) {
      picture += "    ";
      for (int column = 0; column < 24; ++column) {
        const Tensor point = tensor({(column - 11.5) / 12, (5 - row) / 5.5});
        picture += argmax(model(point)).item() == 0 ? "█" : "·";
      }
    }
  }
  draw(picture);
}

int main() {
  title("Lesson 8: A neural network, and a fair test of it");

  section("One layer draws a straight line");
  say(R"(
    The task: given a point (x, y) with both numbers between −1 and 1, say whether it is inside the
    diamond |x| + |y| < 1. Half of all points are. We have 1000 examples, one in each row of a
    matrix. Lesson 6's line, with matrices, turns each point into a logit for each class:

        logits = points·weight + bias          [1000, 2]·[2, 2] + [2]

    A stage of a model is called a layer, and this is a linear layer: Linear, in the library. We
    train it with cross-entropy and Adam. Its accuracy is the share of points that it gets right.)");
  const Examples data = random_examples(1000);
  const Linear line(2, 2);
  train(line, data, 1000, 200);
  claim(below(accuracy(line, data), 70), "It reaches {:.0f}%, where a coin would get 50%.",
        accuracy(line, data));
  say(R"(
    It can only cut the square with one straight line. A second linear layer would not help, since
    (points·A)·B is points·(A·B): one linear layer again.)");

  section("Put a bend between two layers");
  say(R"(
    A bend is called an activation function. The simplest is relu(x), which is x if x is positive
    and 0 if not. Two of them make |x| = relu(x) + relu(−x), so we can solve the task by hand.

    The first layer makes x, −x, y and −y. These in-between numbers are called hidden units. After
    relu, the second layer adds them up and subtracts 1, as the logit for "outside". The logit for
    "inside" stays 0.)");
  const Network by_hand(4);
  by_hand.hidden.weight.assign(tensor({{1, -1, 0, 0}, {0, 0, 1, -1}}));
  by_hand.output.weight.assign(tensor({{0, 1}, {0, 1}, {0, 1}, {0, 1}}));
  by_hand.output.bias.assign(tensor({0, -1}));
  const Tensor point = tensor({0.5, -0.75});
  const Tensor units = relu(matmul(point, by_hand.hidden.weight));
  const Tensor logits = matmul(units, by_hand.output.weight) + by_hand.output.bias;
  show({{"first weight", by_hand.hidden.weight},
        {"second weight", by_hand.output.weight},
        {"second bias", by_hand.output.bias}});
  table_row("point {:.2f}  →  units {:.2f}  →  logits {:.2f}", point, units, logits);
  claim(near(by_hand(point), logits) && above(accuracy(by_hand, data), 99.8),
        "Two Linear layers with these weights score {:.0f}%. Layers with bends between them are a "
        "neural network.",
        accuracy(by_hand, data));

  section("Modules, and where to start");
  const Network network(32);
  say(R"(
    Now let training find the weights, with 32 hidden units to give it room. Our Network is a
    module: a struct whose members() lists its parts. From that list, parameters() gathers every
    weight and bias for the optimizer. Printing a module counts them:)");
  draw(to_string(network));
  say("The parameters' first values are the initialisation. Lesson 6 started from zeros. Here:");
  const Network blank(32);
  for (const Tensor& parameter : blank.parameters()) parameter.assign(0 * parameter);
  train(blank, data, 1000, 200);
  claim(near(max(abs(blank.hidden.weight)).item(), 0) && below(accuracy(blank, data), 60),
        "From zeros it stays at {:.0f}%, and no weight has moved.", accuracy(blank, data));
  say(R"(
    Each layer's gradient is multiplied by the other's zeros. Another constant would be little
    better: units that start equal get equal gradients, and stay equal. So Linear starts from
    random weights, and makes them smaller the more inputs it has to add up.)");

  section("Minibatches");
  say(R"(
    So far each step has looked at all 1000 examples. But the gradient of a random handful points
    roughly the same way, for a fraction of the work. Such a handful is a minibatch, or batch. It
    puts the S in SGD: stochastic, or random, gradient descent. One pass through all the examples
    is an epoch. Here are ten epochs:)");
  const Network unhurried(32);
  train(unhurried, data, 1000, 10);
  draw(plot({{"", train(network, data, 25, 400)}},
            {.title = "loss of each batch of 25", .x_label = "step", .height = 9}));
  claim(above(accuracy(network, data), 88) &&
            below(accuracy(unhurried, data), accuracy(network, data)),
        "400 noisy steps reach {:.0f}%. The same ten epochs as 10 steps on all 1000 reach {:.0f}%.",
        accuracy(network, data), accuracy(unhurried, data));

  section("Held-out data");
  say(R"(
    We have been testing the model on the very examples that it studied. To see what is wrong with
    that, train another on only 12. Then test both on new points, held out from training.)");
  const Examples few = random_examples(12);
  const Examples held_out = random_examples(2000);
  const Network crammer(32);
  train(crammer, few, 12, 400);
  draw_maps({{"by hand (█ is inside)", std::cref(by_hand)},
             {"1000 examples", std::cref(network)},
             {"12 examples", std::cref(crammer)}});
  claim(above(accuracy(network, held_out), 88),
        "From 1000 examples: {:.0f}% on those, and {:.0f}% on held-out points.",
        accuracy(network, data), accuracy(network, held_out));
  claim(above(accuracy(crammer, few), 99) &&
            below(accuracy(crammer, held_out), accuracy(network, held_out)),
        "From 12 examples: {:.0f}% on those, but {:.0f}% on held-out points.",
        accuracy(crammer, few), accuracy(crammer, held_out));
  say("To fit the examples and miss the rule is overfitting. Only held-out data can reveal it.");

  return finish({
      .read = "nn/layers.cpp for Linear, then nn/module.hpp.",
      .breakpoint = "gradus::Linear::operator()",
      .look_at = "`print weight` and `print x`, and predict the shape that comes out.",
      .try_this = "Take the relu() out of Network. Then put it back, and give `network` 4 hidden "
                  "units. We know that 4 are enough, but does training find the way? Random "
                  "numbers follow from a starting number, the seed. Try another seed too, with "
                  "GRADUS_SEED=1 ./run lesson 8.",
  });
}
