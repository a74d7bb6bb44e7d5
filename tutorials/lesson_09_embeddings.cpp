// How a word becomes numbers that a model can use. Run this with `./run lesson 9`.
#include <algorithm>

#include "nn/nn.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// A word's id is its place in this list.
const std::vector<std::string> vocabulary = {"apples", "bears", "cats",  "eat",   "figs",
                                             "goats",  "like",  "pears", "today", "too"};

// A sentence takes one word from each group in turn, and then the next sentence starts.
const std::vector<std::vector<std::string>> groups = {
    {"bears", "cats", "goats"}, {"eat", "like"}, {"apples", "figs", "pears"}, {"today", "too"}};

int id_of(const std::string& word) {
  return std::ranges::find(vocabulary, word) - vocabulary.begin();
}

std::vector<int> random_text(int length) {
  Random random(seed());
  std::vector<int> ids;
  for (int i = 0; i < length; ++i) {
    const std::vector<std::string>& group = groups[i % groups.size()];
    ids.push_back(id_of(group[random.integer(std::ssize(group))]));
  }
  return ids;
}

// Trains logits_for(ids) to predict each word of the text from the word before it.
template <class Function>
std::vector<double> train(Function logits_for, const std::vector<Tensor>& parameters,
                          const Tensor& text) {
  const Tensor words = slice(text, 0, 0, text.numel() - 1);
  const Tensor next_words = slice(text, 0, 1, text.numel());
  Adam optimizer(parameters, {.learning_rate = 0.03});
  std::vector<double> losses;
  for (int step = 0; step < 200; ++step) {
    const Tensor loss = cross_entropy(logits_for(words), next_words);
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
    losses.push_back(loss.item());
  }
  return losses;
}

// Every row against every row: [words, d_model] gives [words, words].
Tensor cosine_similarities(const Tensor& vectors) {
  const Tensor lengths =
      sqrt(sum(vectors * vectors, 1, true));  // `true` keeps the axis: [words, 1]
  const Tensor directions = vectors / lengths;
  return matmul(directions, transpose(directions));
}

int main() {
  title("Lesson 9: From words to vectors");

  section("Numbering the words is not enough");
  const Index count = std::ssize(vocabulary);
  const Tensor text = token_ids(random_text(1000), {1000});
  std::string sample;
  std::string sample_ids;
  for (const int id : slice(text, 0, 0, 12).ids()) {
    sample += vocabulary[id] + " ";
    sample_ids += fmt::format("{:<{}} ", id, vocabulary[id].size());
  }
  say(R"(
    A model takes numbers, and we want to give it text. So cut the text into pieces, called tokens:
    here, words. The list of all tokens is the vocabulary, and a token's place in it is its id. Our
    made-up language has {} words, and each sentence is an animal, a verb, a fruit and an ending:)",
      count);
  table_row("{}", sample);
  table_row("{}", sample_ids);
  double best = 0;
  for (const auto& group : groups) best += std::log(group.size()) / groups.size();
  say(R"(
    The task is to predict each word from the one before it: lesson 7's choice, with a class for
    each word. Knowing nothing costs ln {} = {:.2f}. Knowing the language still leaves a choice among
    2 or 3 words, so the best loss is the mean of ln 2 and ln 3, {:.2f}. Let us feed the id itself to
    a linear layer.)",
      count, std::log(count), best);
  const Linear from_id(1, count);
  const std::vector<double> id_losses =
      train([&](const Tensor& ids) { return from_id(unsqueeze(to(ids, float32), 1)); },
            from_id.parameters(), text);
  claim(above(id_losses.back(), best + 0.5), "After training, its loss is still {:.2f}.",
        id_losses.back());
  say(R"(
    As a number, the id says that "eat" ({}) is halfway between "cats" ({}) and "figs" ({}). That is
    an accident of the alphabet, but the layer has nothing else to go on.)",
      id_of("eat"), id_of("cats"), id_of("figs"));

  section("Give each word a row of its own");
  say(R"(
    One-hot vectors have no such order: each word gets a column to itself. Take a vocabulary of
    three, and multiply the one-hot vectors of the ids 2, 0 and 2 by a matrix of weights:)");
  const Tensor ids = token_ids({2, 0, 2});
  const Tensor one_hot = tensor({{0, 0, 1}, {1, 0, 0}, {0, 0, 1}});
  const Tensor table = tensor({{1, 2}, {3, 4}, {5, 6}}).requires_grad();
  const Tensor product = matmul(one_hot, table);
  show({{"one-hot", one_hot}, {"table", table}, {"product", product}});
  say(R"(
    The product only picks out rows 2, 0 and 2. With 50,000 words, nearly all of its work would be
    multiplying by zero, so we look the rows up instead. A word's row is called its embedding. The
    number of elements in it, here 2, is called d_model.)");
  claim(near(embedding(table, ids), product), "The library's embedding() gives the same rows.");
  sum(embedding(table, ids)).backward();
  show({{"the table's gradient, if the loss is the sum of those rows", table.grad()}});
  claim(near(table.grad(), gradients(sum(product), {table})[0]),
        "And the same gradient. Row 2 was used twice and gets two shares; row 1 gets none.");

  section("Let training fill the table");
  const Index d_model = 4;
  const Embedding embed(count, d_model, 0.1);
  const Linear output(d_model, count);
  say(R"(
    The table is a parameter like any other. The module Embedding fills it with numbers from a bell
    curve around 0, the normal distribution. Their typical distance from 0, the standard deviation,
    is 0.1 here. We take d_model = {}, and a linear layer turns each embedding into logits.)",
      d_model);
  const std::vector<double> losses =
      train([&](const Tensor& words) { return output(embed(words)); },
            {embed.weight, output.weight, output.bias}, text);
  draw(plot({{"id as a number", id_losses}, {"embedding", losses}},
            {.title = "loss", .x_label = "step", .height = 9}));
  claim(near(losses.back(), best, 0.03), "The loss falls to {:.2f}, as low as the language allows.",
        losses.back());

  section("What the vectors have learned");
  say(R"(
    Think of each embedding as an arrow. Scale two arrows to length 1, and their dot product says
    how alike they are: 1 for the same direction, 0 at right angles, −1 for opposites. This is the
    cosine similarity. Here it is for every pair of words:)");
  std::vector<std::string> words;
  std::vector<Tensor> vectors;
  std::vector<double> group_numbers;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    for (const std::string& word : groups[group]) {
      words.push_back(word);
      vectors.push_back(embed(token_ids(id_of(word))));
      group_numbers.push_back(group);
    }
  }
  const Tensor similarity = cosine_similarities(stack(vectors));
  draw(heat_map(similarity, {.rows = words, .columns = words, .numbers = true}));
  const Tensor same_group = tensor(group_numbers, {count, 1}) == tensor(group_numbers, {count});
  const double within = min(where(same_group, similarity, 1)).item();
  const double between = max(where(same_group, -1, similarity)).item();
  claim(above(within, between + 0.2),
        "Words of one kind score at least {:.2f}, and words of different kinds at most {:.2f}.",
        within, between);
  say(R"(
    Nobody told the model which words are animals. They are followed by the same words, so their
    rows were pushed the same way. An embedding holds what the task needs to know about a word.)");

  return finish({
      .read = "autograd/ops/indexing.cpp, where the rule of embedding() adds each gradient to the "
              "row that it came from.",
      .breakpoint = "gradus::embedding",
      .look_at = "`print table` and `print ids`, and work out which rows will come out.",
      .try_this = "Set d_model to 1. Each word is one number again, but now a learned one. Does "
                  "that beat the alphabet? Is 2 enough to reach the best loss?",
  });
}
