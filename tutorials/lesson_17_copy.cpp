// The whole training loop, written out, on the simplest task there is. Run this with
// `./run lesson 17`.
#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

const ToyTask task{.kind = Toy::copy, .max_length = 8};
constexpr Index steps = 500;

Transformer new_model() {
  manual_seed(seed());  // so that every run starts from the same weights
  return Transformer({.vocabulary = toy_vocabulary, .d_model = 32, .d_ff = 64});
}

// A straight rise to the peak during the warm-up, then a straight fall to 0.
Schedule rise_and_fall(double peak, Index warmup) {
  return [=](Index step) {
    return step < warmup ? peak * (step + 1) / warmup : peak * (steps - step) / (steps - warmup);
  };
}

struct Run {
  std::vector<double> losses;
  double accuracy = 0;  // the percentage of held-out sequences copied without a mistake
};

enum class Method { descent, adam };

Run train(Method method, const Schedule& schedule, double smoothing = 0) {
  const Transformer model = new_model();
  const Task batch_for = task.training(32, seed());
  Adam adam(model.parameters(), {.beta2 = 0.98});  // the paper's; lesson 6 had 0.999
  Run run;
  for (Index step = 0; step < steps; ++step) {
    const Batch batch = batch_for(step);
    const Tensor logits = model(batch.source, batch.target);
    const Tensor loss = cross_entropy(logits, batch.labels, {.label_smoothing = smoothing});
    model.zero_grad();
    loss.backward();

    const double rate = schedule(step);
    if (method == Method::adam) {
      adam.learning_rate = rate;
      adam.step();
    } else {
      const NoGrad no_grad;
      for (const Tensor& weight : model.parameters()) weight.assign(weight - rate * weight.grad());
    }
    run.losses.push_back(loss.item());
  }
  run.accuracy = 100 * exact_match(model, task.held_out(300));
  return run;
}

// One batch may be lucky, so take the mean of the last fifty.
double final_loss(const Run& run) {
  return mean(slice(tensor(run.losses, {steps}), 0, steps - 50, steps)).item();
}

void draw_losses(const std::vector<Curve>& curves) {
  draw(plot(curves, {.title = "loss", .x_label = "step", .log_y = true, .height = 11}));
}

int main() {
  title("Lesson 17: Training a transformer to copy");

  section("Know what to expect");
  const double chance = std::log(toy_vocabulary);
  const double untrained = mean_loss(new_model(), task.held_out(300));
  say(R"(
    The task is to copy up to eight digits: 3 7 4 becomes 3 7 4. It is the first test of any new
    model, because one that cannot learn it has a bug.

    Before you train, work out what the loss should be. There are {} tokens: ten digits, <start>,
    <end> and the padding. (Padded positions are left out of the loss.) A model that knows nothing
    should give each token about 1/{}, for a loss of ln {} = {:.2f}. A loss that starts far higher
    means bad first weights. One that stays near it means that nothing is being learned.)",
      toy_vocabulary, toy_vocabulary, toy_vocabulary, chance);
  claim(near(untrained, chance, 0.5), "Our untrained model has a loss of {:.2f}.", untrained);

  section("Plain gradient descent");
  say(R"(
    Read train() in tutorials/lesson_17_copy.cpp. It is lesson 16's step in a loop: take 32 fresh
    examples, go forward, go backward, and subtract rate·gradient from each of the {} parameters.
    Afterwards exact_match() lets the model run free on held-out sequences, and counts those that
    it copies without a mistake. We take {} steps at a rate of 0.3.)",
      new_model().parameter_count(), steps);
  const Run steady = train(Method::descent, [](Index) { return 0.3; });
  draw_losses({{"", steady.losses}});
  const double lowest = std::ranges::min(steady.losses);
  claim(below(lowest, 0.3) && above(final_loss(steady), 2 * lowest),
        "The loss dips as low as {:.3f}, but over the last fifty steps it averages {:.3f}. In the "
        "end {:.0f}% of the copies are perfect.",
        lowest, final_loss(steady), steady.accuracy);
  say("It learns, but never settles. Each batch pulls its own way, and the rate stays as high as "
      "ever.");

  section("A schedule");
  say(R"(
    A schedule sets the rate for each step. Our rate rises to 0.3 over the first 50 steps, which is
    called the warm-up. Then it decays in a straight line to 0, so that the weights come to rest.)");
  const Schedule schedule = rise_and_fall(0.3, 50);
  table_row("step   {:>8}{:>8}{:>8}{:>8}{:>8}", 0, 24, 50, 275, 499);
  table_row("rate   {:>8.4f}{:>8.4f}{:>8.4f}{:>8.4f}{:>8.4f}", schedule(0), schedule(24),
            schedule(50), schedule(275), schedule(499));
  const Run descent = train(Method::descent, schedule);
  claim(below(final_loss(descent), final_loss(steady)) && above(descent.accuracy, 95),
        "Now the loss ends at {:.3f}, and {:.0f}% are perfect. Plain descent can train a "
        "transformer.",
        final_loss(descent), descent.accuracy);

  section("Adam");
  say("Adam gives each parameter its own scale. The schedule has the same shape, and peaks at "
      "0.01.");
  const Run adam = train(Method::adam, rise_and_fall(0.01, 50));
  draw_losses({{"plain descent", descent.losses}, {"Adam", adam.losses}});
  claim(below(final_loss(adam), final_loss(descent) / 3) && above(adam.accuracy, 97),
        "Adam's loss ends at {:.4f}, and {:.0f}% are perfect.", final_loss(adam), adam.accuracy);

  section("What the warm-up is for");
  say(R"(
    On its first step Adam has seen just one gradient, so it moves each weight by
    rate·gradient / √(gradient²). That is the whole rate, up or down, however faint the evidence.
    Our weights start at around ±0.1, so a few such steps at a rate of 0.04 overwrite them.)");
  const Run cold = train(Method::adam, rise_and_fall(0.04, 0));
  const Run warm = train(Method::adam, rise_and_fall(0.04, 150));
  draw_losses({{"no warm-up", cold.losses}, {"150 steps of warm-up", warm.losses}});
  claim(below(cold.accuracy, 50) && above(warm.accuracy, 90),
        "Starting at 0.04 gives {:.0f}% perfect copies. Warming up to the same 0.04 gives {:.0f}%.",
        cold.accuracy, warm.accuracy);
  say("The deeper a post-norm stack, the more it needs this. The paper warms up for 4000 steps.");

  section("Label smoothing");
  const double smoothing = 0.1;
  const double wrong = smoothing / toy_vocabulary;
  const double right = 1 - smoothing + wrong;
  const double floor = -right * std::log(right) - (toy_vocabulary - 1) * wrong * std::log(wrong);
  say(R"(
    Cross-entropy is never satisfied: it pushes the label's probability towards 1 for ever. In
    translation, where many answers are good, that makes a model too sure of itself. Label smoothing
    of {} takes that share of the one-hot label and spreads it over all {} tokens. The right token is
    now wanted with probability {:.4f}, and each other with {:.4f}. The loss is

        −Σ wanted·ln(probability)

    It is least when the model gives just what is wanted, and even then it is not 0. It is
    −{:.4f}·ln {:.4f} − {}·{:.4f}·ln {:.4f} ≈ {:.3f}.)",
      smoothing, toy_vocabulary, right, wrong, right, right, toy_vocabulary - 1, wrong, wrong,
      floor);
  const Run smooth = train(Method::adam, rise_and_fall(0.01, 50), smoothing);
  claim(
      near(final_loss(smooth), floor, 0.01) && above(smooth.accuracy, 97),
      "Training stops at a loss of {:.3f}, with {:.0f}% perfect. It is not stuck; it has finished.",
      final_loss(smooth), smooth.accuracy);

  section("The library's Trainer");
  say(R"(
    Trainer is this loop, with Adam and our schedule. It adds two things, which we turn off to
    compare. It shares each batch among the processor's cores. And it clips: if the gradients, taken
    as one vector, are longer than 1, it scales them down, so that one odd batch does no great harm.)");
  const Transformer model = new_model();
  Trainer trainer(
      model,
      {.steps = steps, .learning_rate = 0.01, .warmup_steps = 50, .max_grad_norm = 0, .shares = 1});
  const Task batch_for = task.training(32, seed());
  double loss = 0;
  for (Index step = 0; step <= 60; ++step) loss = trainer.step(batch_for(step));
  claim(near(loss, adam.losses[60], 1e-3), "At step 60 its loss is {:.4f}, and ours was {:.4f}.",
        loss, adam.losses[60]);

  return finish({
      .read = "transformer/training/trainer.cpp, then nn/schedules.cpp, which has the paper's own "
              "schedule too.",
      .breakpoint = "gradus::cross_entropy",
      .look_at = "`print labels`. Each −100 stands where the target is padding, and is ignored. "
                 "2 is the id of <end>, and the digits have the ids 3 to 12.",
      .try_this =
          "Give `cold` a warm-up of 5 steps, and then of 20. How short is too short? Then set "
          "`smoothing` to 0.5, which makes half of each label noise. Does that spoil the copies?",
  });
}
