// An encoder by itself learns from gaps, and then needs few labels. Run `./run lesson 24`.
#include <algorithm>
#include <sstream>

#include "transformer/family/family.hpp"
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

using Words = std::vector<std::string>;

// Kind 0 is animals and kind 1 is machines. Each has verbs of its own.
const std::vector<Words> nouns = {
    {"cat", "dog", "cow", "owl", "fox", "hen", "pig", "bee", "ant", "elk", "rat", "yak"},
    {"car", "bus", "van", "fan", "saw", "pump", "tram", "lift", "oven", "drill", "clock", "crane"}};
const std::vector<Words> verbs = {{"sleeps", "eats", "breathes"}, {"rusts", "jams", "rattles"}};
const Words adjectives = {"old", "big", "small"};

// A word's id is its place here.
const Words vocabulary = [] {
  Words all = {"<pad>", "<start>", "<end>", "[MASK]", "the", "waits"};
  for (const Words& more : {nouns[0], nouns[1], verbs[0], verbs[1], adjectives}) {
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}();
const Masking masking = {.mask = 3, .vocabulary = std::ssize(vocabulary), .first_word = 4};

Tokens encode(const std::string& text) {
  Tokens ids;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    ids.push_back(std::ranges::find(vocabulary, word) - vocabulary.begin());
  }
  return ids;
}

std::string decode(const Tokens& ids) {
  std::string text;
  for (const int id : ids) text += fmt::format("{:<9}", id == ignored_label ? "-" : vocabulary[id]);
  return text;
}

Tokens random_sentence(Random& random) {
  const auto any = [&](const Words& words) { return words[random.integer(std::ssize(words))]; };
  const Index kind = random.integer(2);
  const std::string adjective = any(adjectives);
  const std::string noun = any(nouns[kind]);
  return encode("the " + adjective + " " + noun + " " + any(verbs[kind]));
}

// d_model 32, 2 heads, 1 layer, and sentences of up to 4 words.
Bert new_bert() { return {bert_config(std::ssize(vocabulary), 32, 2, 1), 4}; }

// BERT with a new last layer: from the mean of a sentence's vectors to a logit for each kind.
struct Classifier : SequenceModel {
  explicit Classifier(Bert bert) : bert(std::move(bert)), head(32, 2) {}
  Tensor forward(const Tensor&, const Tensor& sentences) const override {
    return head(mean(bert.encode(sentences), 1));  // [batch, 2]
  }
  Members members() const override {
    return {{"embedding", bert.embedding}, {"encoder", bert.encoder}, {"head", head}};
  }

  Bert bert;
  Linear head;
};

// "the old cat waits", labelled 0, and so on, for the nouns from `first` up to `last` of each kind.
Batch labelled(int first, int last) {
  std::vector<Tokens> sentences;
  Tokens kinds;
  for (const int kind : {0, 1}) {
    for (int noun = first; noun < last; ++noun) {
      sentences.push_back(encode("the old " + nouns[kind][noun] + " waits"));
      kinds.push_back(kind);
    }
  }
  return {Tensor(), pad(sentences), token_ids(kinds, {std::ssize(kinds)})};
}

// Trains on 2 nouns of each kind. Returns the accuracy on those, and on the 10 others of each.
std::pair<double, double> fine_tune(Bert bert) {
  const Classifier classifier(std::move(bert));
  Trainer trainer(classifier, {.steps = 100, .learning_rate = 2e-3});
  trainer.run([](Index) { return labelled(0, 2); });
  return {score_text(classifier, {labelled(0, 2)}).accuracy,
          score_text(classifier, {labelled(2, 12)}).accuracy};
}

int main() {
  title("Lesson 24: BERT, an encoder that fills gaps");

  section("Too few labels");
  say(R"(
    We want to tell sentences about animals from sentences about machines. Labels take work, and we
    have four:)");
  const Batch few = labelled(0, 2);
  for (int i = 0; i < 4; ++i) {
    table_row("{} {}", decode(select(few.target, 0, i).ids()), i < 2 ? "animal" : "machine");
  }
  say(R"(
    The model is an encoder, with learned positions as in GPT. We take the mean of its vectors over
    the sentence, and a linear layer turns that into two logits. We train ten such classifiers from
    random weights, and try them on 20 other nouns.)");
  double seen = 0;
  double unseen = 0;
  for (int run = 0; run < 10; ++run) {
    const auto [on_seen, on_unseen] = fine_tune(new_bert());
    seen += on_seen / 10;
    unseen += on_unseen / 10;
  }
  claim(above(seen, 0.99) && near(unseen, 0.5, 0.15),
        "They get {:.0f}% of the four right, and {:.0f}% of the others: a coin would do as well.",
        100 * seen, 100 * unseen);
  say("No gradient has ever reached the embedding of \"fox\". It is still random.");

  section("Make labels out of plain text");
  say(R"(
    Sentences without labels are plentiful. GPT learns from them by guessing the next token, but an
    encoder has no causal mask, and would simply read the answer. So we replace a word by the
    special token [MASK], and ask for that word. (It has nothing to do with attention's
    masks.) The other positions are left out of the loss.)");
  Random random(seed());
  std::vector<Tokens> sentences(3000);
  for (Tokens& sentence : sentences) sentence = random_sentence(random);
  const Batch examples = masked_batch({sentences.begin(), sentences.begin() + 5}, masking, random);
  table_row("{:<40}{}", "reads", "labels");
  for (int i = 0; i < 5; ++i) {
    table_row("{:<40}{}", decode(select(examples.target, 0, i).ids()),
              decode(select(examples.labels, 0, i).ids()));
  }
  say(R"(
    Each word has a 15% chance to be chosen, and at least one always is. A tenth of the chosen words
    become a random word instead, and a tenth stay, because later there will be no [MASK] and the
    model must still look at every word. An encoder trained like this is BERT: bidirectional encoder
    representations from transformers. Bidirectional means that it reads both sides of a word.)");
  Bert bert = new_bert();
  const Tensor log_probabilities = log_softmax(bert({}, examples.target));
  double total = 0;
  for (int i = 0; i < 5; ++i) {
    for (int position = 0; position < 4; ++position) {
      const int label = examples.labels.at({i, position});
      if (label != ignored_label) total -= log_probabilities.at({i, position, label});
    }
  }
  const double by_hand = total / examples.counted_labels();
  claim(near(score_text(bert, {examples}).loss, by_hand),
        "The mean of −ln(probability) over those labels is {:.2f}, as the library says.", by_hand);

  section("Pre-training");
  say("Training on such a made-up task, before the one we care about, is called pre-training.");
  Trainer trainer(bert, {.steps = 1500, .learning_rate = 5e-3});
  trainer.run(masked_task(sentences, masking, 64, seed()));
  const auto chance_of_animal = [&](const std::string& text) {
    const Tensor probabilities = softmax(bert({}, pad({encode(text)})));
    double chance = 0;
    for (const std::string& noun : nouns[0]) chance += probabilities.at({0, 2, encode(noun)[0]});
    return chance;
  };
  const Words gapped = {"the old [MASK] " + verbs[0][0], "the old [MASK] " + verbs[1][0]};
  const std::vector<double> chances = {chance_of_animal(gapped[0]), chance_of_animal(gapped[1])};
  draw(bar_chart(gapped, chances, {.title = "the chance that the gap is an animal", .high = 1}));
  claim(above(chances[0], 0.9) && below(chances[1], 0.1),
        "The word after the gap decides it. GPT, which sees only \"the old\", could not know.");

  section("Fine-tuning");
  say(R"(
    Now we drop the layers that guess words, put the classifier's linear layer in their place, and
    train all the weights on the same four labels as before. That is called fine-tuning.)");
  const double pretrained = fine_tune(std::move(bert)).second;
  draw(bar_chart({"from random weights", "after pre-training"}, {unseen, pretrained},
                 {.title = "accuracy on the 20 nouns that had no label", .high = 1}));
  claim(above(pretrained, 0.85), "With the same four labels, it now gets {:.0f}%.",
        100 * pretrained);
  say(R"(
    Foxes and cats do the same things, so filling gaps gave them similar vectors. The four labels
    only had to say which group is which. Pre-training is done once, on much text, and then serves
    many tasks. To try your own sentences:

        build/release/bin/gradus train fill --text sentences.txt)");

  return finish({
      .read = "transformer/family/bert.cpp, and then masked_batch() in "
              "transformer/family/text_tasks.cpp.",
      .breakpoint = "gradus::Bert::guess",
      .look_at = "`print hidden` has a vector for each word; `finish` shows the logits.",
      .try_this =
          "Give animals and machines the same verbs. What can pre-training still learn, and "
          "what is it worth to the classifier?",
  });
}
