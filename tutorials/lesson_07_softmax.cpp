// From scores to probabilities, and from probabilities to a loss. Run this with `./run lesson 7`.
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// Straight from the formula.
Tensor naive_softmax(const Tensor& logits) {
  const Tensor positive = exp(logits);
  return positive / sum(positive);
}

// The largest logit becomes 0, so no exp is above 1.
Tensor stable_softmax(const Tensor& logits) { return naive_softmax(logits - max(logits)); }

Tensor probability_of(int label, const Tensor& logits) {
  return select(stable_softmax(logits), 0, label);
}

Tensor cross_entropy_by_hand(const Tensor& logits, int label) {
  return -log(probability_of(label, logits));
}

int main() {
  title("Lesson 7: Choosing among answers: softmax and cross-entropy");

  section("From scores to probabilities");
  const std::vector<std::string> classes = {"cat", "dog", "fox"};
  const Tensor logits = tensor({2, 1, -1}).requires_grad();
  say(R"(
    Lesson 6 predicted a quantity. Often the answer is a choice instead: is this a cat, a dog or a
    fox? The choices are called classes. A model gives each class a score, called a logit, which
    may be any number. Say that the logits are {}.

    To just pick the highest would leave nothing to learn from: a small nudge does not change the
    winner, so every derivative is 0. We want probabilities, which are positive, add up to 1, and
    move smoothly. Dividing by the sum will not do, as it gives {:.1f}. So first make every score
    positive with exp, and then divide by the sum. This is softmax:

        p[i] = exp(logit[i]) / Σ exp(logit[k]))",
      logits, logits / sum(logits));
  const Tensor p = naive_softmax(logits);
  show({{"logits", logits}, {"exp(logits)", exp(logits)}, {"their sum", sum(exp(logits))}});
  draw(bar_chart(classes, p.values(), {.title = "probabilities", .high = 1}));
  claim(near(sum(p).item(), 1) && near(softmax(logits), p),
        "They add up to 1, and the library's softmax() gives the same.");

  section("Overflow");
  const Tensor large = logits + 100;
  say(R"(
    Add 100 to every logit. That multiplies the top and the bottom of the fraction by exp(100), so
    on paper nothing changes. But no float32 is larger than about exp(88):)");
  show({{"logits", large}, {"exp(logits)", exp(large)}, {"softmax", naive_softmax(large)}});
  claim(std::isnan(naive_softmax(large).at({0})), "exp overflows to inf, and inf / inf is NaN.");
  say(R"(
    The cause is also the cure. Since a shift changes nothing, subtract the largest logit from all
    of them first. Then no exp is above 1, and their sum is at least 1.)");
  show({{"shifted", large - max(large)}, {"softmax", stable_softmax(large)}});
  claim(near(stable_softmax(large), p) && near(softmax(large), p),
        "The probabilities are back. The library's softmax() is safe in the same way.");

  section("Temperature");
  say(R"(
    Only the gaps between logits matter, so stretching the gaps does change the result. A number
    that we divide the logits by is called a temperature. In this picture, a heat map, each row is
    one softmax and each cell is shaded by its value.)");
  std::vector<Tensor> rows;
  std::vector<std::string> labels;
  for (const double temperature : {0.1, 0.5, 1.0, 2.0, 100.0}) {
    rows.push_back(softmax(logits / temperature));
    labels.push_back(fmt::format("temperature {}", temperature));
  }
  draw(heat_map(stack(rows), {.rows = labels, .columns = classes, .numbers = true}));
  claim(
      near(rows.front(), tensor({1, 0, 0}), 0.001),
      "When it is cold, the maximum takes all. Softmax is a soft version of that, hence its name.");
  claim(near(rows.back(), ones({3}) / 3, 0.01), "When it is hot, all classes are about equal.");

  section("Cross-entropy: a loss for choices");
  const int label = 1;
  say(R"(
    The right class of an example is its label. Say that it is "{}", and call the probability that
    the model gives it p. We need a loss that falls as p rises. The obvious one is 1 − p. The usual
    one is −ln p, the cross-entropy. Here is why, as the right class's logit sinks:)",
      classes[label]);
  table_row("{:>6}{:>10}{:>12}{:>12}{:>12}{:>12}", "logit", "p", "1 − p", "its slope", "−ln p",
            "its slope");
  double obvious_slope = 0;
  double usual_slope = 0;
  for (const double logit : {6, 2, -2, -6}) {
    const Tensor trial = tensor({2, logit, -1}).requires_grad();
    const Tensor obvious = 1 - probability_of(label, trial);
    const Tensor usual = cross_entropy_by_hand(trial, label);
    obvious_slope = gradients(obvious, {trial})[0].at({label});
    usual_slope = gradients(usual, {trial})[0].at({label});
    table_row("{:>6}{:>10.4f}{:>12.4f}{:>12.4f}{:>12.4f}{:>12.4f}", logit, 1 - obvious.item(),
              obvious.item(), obvious_slope, usual.item(), usual_slope);
  }
  claim(near(obvious_slope, 0, 0.001) && near(usual_slope, -1, 0.001),
        "Where the model is most wrong, 1 − p is flat and would teach it nothing. There −ln p is "
        "at its steepest.");
  const double chance = cross_entropy(zeros({3}), token_ids(label)).item();
  claim(near(chance, std::log(3)),
        "Equal logits give a loss of ln 3 = {:.4f}. With n classes, expect an untrained model to "
        "start near ln n.",
        chance);

  section("Its gradient is a subtraction");
  say(R"(
    Write the loss out, and differentiate it with respect to one logit:

        loss = ln Σ exp(logit[k]) − logit[label]

    The first term gives exp(logit[i]) / Σ exp(logit[k]), which is p[i]. The second gives −1 for
    the label and 0 for the others. A vector with a single 1 among zeros is called one-hot, so the
    gradient is the probabilities minus the one-hot label: what we said, minus what was true.)");
  const Tensor one_hot = zeros({3});
  one_hot.set({label}, 1);
  const Tensor loss = cross_entropy(logits, token_ids(label));  // a tensor of whole numbers
  loss.backward();
  show({{"p", p}, {"one-hot label", one_hot}, {"p − one-hot", p - one_hot}});
  claim(near(loss, cross_entropy_by_hand(logits, label)) && near(logits.grad(), p - one_hot),
        "The library's cross_entropy() gives our loss, {}, and this gradient. A step downhill "
        "raises the label's logit and lowers the others.",
        loss);
  const Tensor twice = cross_entropy(softmax(tensor({0, 50, 0})), token_ids(label));
  claim(above(twice.item(), 0.5),
        "Give cross_entropy() logits, for it does the softmax itself. Given probabilities, it "
        "charges even a perfect answer {:.2f}.",
        twice);

  return finish({
      .read = "shift_of() and sum_of_exps() in autograd/kernels/rows.hpp, then "
              "autograd/ops/cross_entropy.cpp. "
              "docs/gradients.md derives the gradients of softmax and cross-entropy.",
      .breakpoint = "naive_softmax",
      .look_at = "`next`, then `print positive`. Or `break-nan` instead, to catch the overflow.",
      .try_this = "Put -200 in the list that the cross-entropy table tries. Why is our loss "
                  "inf? Rewrite cross_entropy_by_hand() with the last section's formula, so that "
                  "it is not.",
  });
}
