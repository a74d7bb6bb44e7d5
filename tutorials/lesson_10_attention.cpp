// Attention: how one word fetches what it needs from the others. Run this with `./run lesson 10`.
#include "autograd/inspect/recorder.hpp"
#include "nn/nn.hpp"
#include "transformer/attention.hpp"
#include "tutorials/kit/pronouns.hpp"

using namespace gradus;
using namespace lesson;

// Reads a sentence, and gives a logit for each place.
struct Reader : Module {
  static constexpr Index d_model = 16;
  static constexpr Index d_k = 16;

  Tensor operator()(const Tensor& sentences) const {
    const Tensor x = embed(sentences);  // [batch, length, d_model]
    const Tensor mixed = attends ? attention(query(x), key(x), value(x)) : mean(value(x), 1, true);
    return output(select(mixed, 1, -1));  // from the last word: [batch, places]
  }
  Members members() const override {
    return {{"embed", embed}, {"query", query}, {"key", key}, {"value", value}, {"output", output}};
  }

  bool attends = true;  // if not, it takes the plain average of the values
  Embedding embed{std::ssize(vocabulary), d_model, 0.1};
  Linear query{d_model, d_k}, key{d_model, d_k}, value{d_model, d_model};
  Linear output{d_model, std::ssize(places)};
};

// Returns the accuracy, in percent, on `test`.
double train(const Reader& reader, const Examples& test) {
  Random random(seed());
  Adam optimizer(reader.parameters(), {.learning_rate = 0.01});
  for (int step = 0; step < 300; ++step) {
    const Examples batch = random_examples(128, random);
    const Tensor loss = cross_entropy(reader(batch.sentences), batch.answers);
    optimizer.zero_grad();
    loss.backward();
    optimizer.step();
  }
  return 100 * mean(argmax(reader(test.sentences), -1) == test.answers).item();
}

// The last row of each sentence's attention weights: [count, length].
Tensor pronoun_weights(const Reader& reader, const Tensor& sentences) {
  const Recorder recorder;  // keeps the steps that attention() names
  reader(sentences);
  return select(recorder["weights"], 1, -1);
}

int main() {
  title("Lesson 10: Attention: a pronoun finds its noun");

  section("A word needs its neighbours");
  say(R"(
    An embedding is the same wherever its word appears. But what "she" means depends on the rest
    of the sentence. Here is a task that turns on it:

        the king the nun and the menu where is she      →  abbey
        the crown the actress and the monk where is it  →  palace

    A sentence names a man, a woman and a thing, in any order, from three of these four places. The
    answer is the place of the one that the pronoun means.)");
  for (std::size_t i = 0; i < places.size(); ++i) {
    table_row("{:<10}{}, {}, {}", places[i] + ":", vocabulary[3 * i], vocabulary[3 * i + 1],
              vocabulary[3 * i + 2]);
  }
  say(R"(
    The simplest way to bring in the other words is to average the vectors of all of them, and give
    that to a linear layer. We train such a model, on sentences from tutorials/kit/pronouns.hpp.)");
  Random random(seed() + 1);
  const Examples test = random_examples(1000, random);
  Reader averager;
  averager.attends = false;
  const double averaged = train(averager, test);
  claim(below(averaged, 55), "It gets {:.0f}% right. A guess among the three places would get 33%.",
        averaged);
  say("We need an average that leans towards the right word, and the pronoun must decide which.");

  section("Query, key and value, set by hand");
  say(R"(
    Give each word three vectors. Its query says what it is looking for. Its key says what it can
    be found by. Its value is what it hands over when found. For now we set them by hand, for four
    words; nothing here is learned. Queries and keys have the columns (male, female), and values
    have (palace, abbey, person).)");
  const Words words = {"king", "nun", "he", "she"};
  const Tensor query = tensor({{0, 0}, {0, 0}, {3, 0}, {0, 3}});
  const Tensor key = tensor({{2, 0}, {0, 2}, {0, 0}, {0, 0}});
  const Tensor value = tensor({{1, 0, 1}, {0, 1, 1}, {0, 0, 1}, {0, 0, 1}});
  table_row("{:<8}{:<10}{:<10}{}", "", "query", "key", "value");
  for (int i = 0; i < 4; ++i) {
    table_row("{:<8}{}    {}    {}", words[i], select(query, 0, i), select(key, 0, i),
              select(value, 0, i));
  }
  say(R"(
    A query's score for a key is their dot product, which is large when they point the same way.
    Each query is scored against every key, its own word's too. With the vectors as the rows of Q
    and K, that is one matrix product, Q·Kᵀ:)");
  const Tensor scores = matmul(query, transpose(key));
  draw(heat_map(scores, {.title = "scores: a row for each query, a column for each key",
                         .rows = words,
                         .columns = words,
                         .numbers = true,
                         .decimals = 0}));

  section("Scale, softmax, weighted sum");
  const double d_k = key.size(-1);
  const Tensor scaled = scores / std::sqrt(d_k);
  const Tensor weights = softmax(scaled);
  const Tensor mixed = matmul(weights, value);
  say(R"(
    Divide the scores by √d_k, where d_k = {} is the number of elements in a key; lesson 11 shows
    why. That turns {} into {:.2f}. Then take the softmax of each row. The results are called attention
    weights, though they are no parameters: they are worked out afresh for each sentence.)",
      d_k, scores.at({3, 1}), scaled.at({3, 1}));
  draw(heat_map(weights, {.title = "weights", .rows = words, .columns = words, .numbers = true}));
  say(R"(
    Last, each word adds up the values, each times its weight. With the values as the rows of V:

        attention(Q, K, V) = softmax(Q·Kᵀ / √d_k)·V)");
  claim(near(attention(query, key, value), mixed), "The library's attention() gives the same.");
  const Tensor for_she = select(mixed, 0, 3);
  claim(above(for_she.at({1}), 0.9), R"("she" comes out as {:.2f}, nearly the nun's value.)",
        for_she);
  claim(near(sum(weights, 1), ones({4})) && above(sum(for_she).item(), 1.5),
        "Her weights add up to 1, but her result adds up to {:.2f}. It is a mix of values, not "
        "probabilities over the vocabulary. No word has been predicted yet.",
        sum(for_she));

  section("Now let it learn");
  say(R"(
    In a real model, three linear layers, called projections, make the queries, keys and values
    from the embeddings. When all three come from the same sentence, as here, it is self-attention.
    We put it in place of the average, and a last linear layer turns the pronoun's result into
    logits. All starts at random. Training sees only the answers, never which word to look at.)");
  const Reader reader;
  const double attended = train(reader, test);
  claim(above(attended, 98), "With the same training, it gets {:.0f}% right.", attended);

  say("Where does it look? The library's Recorder shows us. Here is one sentence with each "
      "ending:");
  std::vector<Tensor> sentences;
  for (const int pronoun : {he, she, it}) {
    sentences.push_back(token_ids(sentence({king, nun, menu}, pronoun), {length}));
  }
  Words columns;
  for (const int id : sentences[0].ids()) columns.push_back(id == he ? "itself" : vocabulary[id]);
  draw(heat_map(pronoun_weights(reader, stack(sentences)),
                {.title = "the pronoun's attention weights, learned",
                 .rows = {"he", "she", "it"},
                 .columns = columns,
                 .numbers = true}));
  const Tensor on_noun = pronoun_weights(reader, test.sentences) * (test.sentences == test.nouns);
  const double share = mean(sum(on_noun, 1)).item();
  claim(above(share, 0.6),
        "Over 1000 sentences, a pronoun gives its own noun a mean weight of {:.2f}.", share);
  say("A transformer is a model built around this step. The next lessons add its other parts.");

  return finish({
      .read = "transformer/attention.cpp. It is the four lines that we wrote by hand, and a call "
              "of hide(), which does nothing until lesson 14.",
      .breakpoint = "gradus::attention",
      .look_at = "Go on with `next`, and look at `print scores` and `heatmap weights`.",
      .try_this = "Change the query of \"she\" to {3, 3}, and work out her weights on paper first. "
                  "Then give the Reader a d_k of 1. Does it still learn, and where does it look?",
  });
}
