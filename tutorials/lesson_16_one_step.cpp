// One step of training, in a transformer small enough to work through on paper. Nothing here is
// random, so the debugger shows the same numbers. Run this with `./run lesson 16`.
#include "autograd/inspect/recorder.hpp"
#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

enum Id { a = first_symbol, b, c, vocabulary };

// Every linear layer becomes the identity matrix, and the biases and gains stay at 0 and 1.
void set_by_hand(const Transformer& model, const Tensor& table) {
  for (const auto& [name, parameter] : model.named_parameters()) {
    if (name.ends_with("weight")) parameter.assign(parameter.size(0) == 4 ? eye(4) : table);
  }
}

// The paper-and-pencil versions, which leave out the multiplications by the identity.
Tensor embed(const Tensor& table, const Tensor& ids) {
  return 2 * embedding(table, squeeze(ids, 0)) + sinusoidal_positions(3, 4);
}

Tensor deviation(const Tensor& x) { return sqrt(variance(x, -1, true) + 1e-5); }
Tensor norm(const Tensor& x) { return (x - mean(x, -1, true)) / deviation(x); }

// Shows the steps of one attention sublayer, and returns its result.
Tensor attend(const Tensor& x, const Tensor& memory, const Mask& mask) {
  const Tensor scaled = hide(matmul(x, transpose(memory)) / 2, mask);
  const Tensor weights = softmax(scaled);
  const Tensor mixed = matmul(weights, memory);
  const Tensor result = norm(x + mixed);
  show({{"scaled scores", scaled}, {"weights", weights}});
  show({{"mixed values", mixed}, {"norm(queries + mixed values)", result}});
  return result;
}

int main() {
  title("Lesson 16: One step of training, with every number shown");

  section("A transformer that fits on a page");
  const Tensor table =
      tensor(
          {{0, 0, 0, 0}, {0, 0, 0, 1}, {0, 0, 0, -1}, {1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}) /
      2;
  const Transformer model({.vocabulary = vocabulary, .d_model = 4, .d_ff = 4, .tie_weights = true});
  set_by_hand(model, table);
  const Tensor source = pad({{a, b, c}});
  const Tensor target = pad({{start_token, c, b}});
  const Tensor labels = pad({{c, b, a}});

  // The library goes first. The rest of the lesson does the same by hand, and compares.
  const Recorder recorder;
  const Tensor library_loss = cross_entropy(model(source, target), labels);
  library_loss.backward();
  const auto library = [&](const char* name) { return squeeze(recorder[name], 0); };

  say(R"(
    Fetch a pencil. We follow one example through a whole transformer, back to one weight, and
    change that weight. In each matrix below a row is a token; checking the first row is enough.

        source  a b c          target  <start> c b          labels  c b a

    The model has one encoder layer, one decoder layer, one head, and d_model = d_ff = 4. We have
    set its weights by hand. Every linear layer is the identity matrix, which has 1 on its diagonal
    and 0 elsewhere, and so changes nothing: a vector is its own query, key and value. One table
    embeds both source and target, and makes the logits. Such sharing is called tying weights.
    Here it is, with <pad> for the padding:)");
  const std::vector<std::string> words = {"<pad>", "<start>", "<end>", "a", "b", "c"};
  for (Index id = 0; id < vocabulary; ++id) {
    const std::vector<double> row = select(table, 0, id).values();
    table_row("{:<8}{:>6}{:>6}{:>6}{:>6}", words[id], row[0], row[1], row[2], row[3]);
  }

  section("The encoder");
  say("Look up a, b and c, multiply by √4 = 2, and add the positions of lesson 12:");
  const Tensor x = embed(table, source);
  show({{"x", x}});
  say(R"(
    Self-attention: scaled scores x·xᵀ / √4, a softmax of each row, and weights·x. The first scaled
    score is (1 + 1 + 0 + 1) / 2. Then comes the residual connection, and the layer norm.)");
  const Tensor informed = attend(x, x, Mask::all());
  say("Call that last matrix y. With identity matrices the feed-forward network is just relu:");
  const Tensor memory = norm(informed + relu(informed));
  show({{"memory = norm(y + relu(y))", memory}});
  claim(near(library("encoder"), memory), "The library's encoder gives the same memory.");

  section("The decoder looks at what it has written");
  say("Embed <start>, c and b in the same way. Then self-attention, under the causal mask:");
  const Tensor written = embed(table, target);
  show({{"the target, embedded", written}});
  const Tensor so_far = attend(written, written, Mask::causal(3));
  claim(near(library("decoder.layers.0.self_residual"), so_far), "The library agrees.");

  section("The decoder looks at the source");
  say("Cross-attention: that last result gives the queries, and the memory the keys and values.");
  const Tensor y = attend(so_far, memory, Mask::all());
  say("Call that last matrix y. The feed-forward sublayer turns it into the decoder's result, h:");
  const Tensor hidden = relu(y);
  const Tensor total = y + hidden;
  const Tensor h = norm(total);
  show({{"total = y + relu(y)", total}, {"h = norm(total)", h}});
  claim(near(library("decoder"), h), "The library's decoder gives the same h.");

  section("The loss");
  say(R"(
    A token's logit is the dot product of h with its row of the table, so a, b and c get half of
    the first, second and third element. The columns are <pad>, <start>, <end>, a, b and c.)");
  const Tensor logits = matmul(h, transpose(table));
  const Tensor probabilities = softmax(logits);
  const Tensor one_hot = embedding(eye(vocabulary), squeeze(labels, 0));
  const Tensor right = sum(probabilities * one_hot, -1);
  const Tensor loss = mean(-log(right));
  show({{"logits", logits}, {"probabilities", probabilities}});
  claim(near(library_loss, loss),
        "The labels c, b and a have the probabilities {}. The mean of their −ln is the loss, "
        "{:.4f}, and the library's is the same.",
        right, loss);

  section("Back to one weight");
  say(R"(
    We choose the second linear layer of the decoder's feed-forward network, and in its matrix W
    the weight in row 3 and column 1, counting from 0. As in lesson 5, dx is short for the gradient
    of the loss with respect to x. Four backward rules lead there:

        dlogits = (probabilities − one-hot labels) / 3                  cross-entropy, lesson 7
        dh      = dlogits·table                                         matmul, lesson 5
        dtotal  = (dh − mean(dh) − h × mean(dh × h)) / deviation        layer norm
        dW      = relu(y)ᵀ·dtotal                                       matmul again

    The third is derived in docs/gradients.md. Its × goes element by element, its means are along
    each row, and its deviation is the standard deviation of each row of the total.)");
  const Tensor d_logits = (probabilities - one_hot) / 3;
  const Tensor d_h = matmul(d_logits, table);
  const Tensor d_total =
      (d_h - mean(d_h, -1, true) - h * mean(d_h * h, -1, true)) / deviation(total);
  const Tensor d_weight = matmul(transpose(hidden), d_total);
  show({{"dh", d_h}, {"deviation", deviation(total)}});
  show({{"dtotal", d_total}, {"dW", d_weight}});
  const Tensor weight = model.decoder.layers[0].feed_forward.contract.weight;
  const double gradient = d_weight.at({3, 1});
  claim(near(weight.grad(), d_weight),
        "Our weight's gradient is the dot product of column 3 of relu(y), {}, with column 1 of "
        "dtotal: {:.4f}. "
        "The library's backward() found the same.",
        select(hidden, 1, 3), gradient);

  section("The update");
  const double rate = 0.5;
  const double before = weight.at({3, 1});
  const double updated = before - rate * gradient;
  weight.set({3, 1}, updated);
  const double fall = (loss - cross_entropy(model(source, target), labels)).item();
  say(R"(
    At a learning rate of {}, the weight goes from {} to {:.4f}. It has moved by rate·gradient
    down a slope of that same gradient, so the loss should fall by about rate·gradient² = {:.5f}.)",
      rate, before, updated, rate * gradient * gradient);
  claim(near(fall / (rate * gradient * gradient), 1, 0.1), "It falls by {:.5f}.", fall);

  weight.set({3, 1}, before);
  SGD(model.parameters(), {.learning_rate = rate}).step();
  const double after = cross_entropy(model(source, target), labels).item();
  claim(near(weight.at({3, 1}), updated) && below(after, loss.item()),
        "We put it back, and let SGD step all {} parameters. Ours becomes {:.4f} again, and the "
        "loss falls from {:.4f} to {:.4f}.",
        model.parameter_count(), weight.at({3, 1}), loss, after);
  say("Training is this step, over and over. The largest models take it in just the same way.");

  return finish({
      .read = "transformer/model.cpp. You have now worked through all of forward() by hand.",
      .breakpoint = "gradus::attention",
      .look_at =
          "The first three stops are our three attentions. Go `next` until `print weights` "
          "shows the numbers above. Then `delete`, `break-backward layer_norm`, `continue`, and "
          "`step-backward`: dh comes in, and dtotal goes out.",
      .try_this = "Go one rule further on paper, to the gradient of that layer's bias, which is "
                  "added to every row of the total. Check it against "
                  "model.decoder.layers[0].feed_forward.contract.bias.grad().",
  });
}
