#include <set>

#include "tests/autograd/helpers.hpp"
#include "transformer/training/shares.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

namespace {

Transformer small_model(int seed = 1) {
  manual_seed(seed);
  return Transformer({.vocabulary = toy_vocabulary, .d_model = 8, .heads = 2, .dropout = 0.2});
}

Task ten_examples() {
  std::vector<Example> examples;
  for (int i = 0; i < 10; ++i) examples.push_back({{first_symbol + i}, Tokens(1 + i % 4, 12 - i)});
  return shuffled_task(examples, 4);
}

// The smallest model of one's own: the next token depends only on the last one.
struct Bigram : SequenceModel {
  Tensor forward(const Tensor&, const Tensor& target) const override { return table(target); }
  Members members() const override { return {{"table", table}}; }
  Embedding table{toy_vocabulary, toy_vocabulary};
};

}  // namespace

TEST_CASE("a batch's labels are its target, shifted by one") {
  const Batch batch = make_batch({{{3}, {4, 5}}, {{6, 7}, {}}});
  CHECK(distance(batch.source, {{3, 0}, {6, 7}}) == 0);
  CHECK(distance(batch.target, {{1, 4, 5}, {1, 0, 0}}) == 0);
  CHECK(distance(batch.labels, {{4, 5, 2}, {2, -100, -100}}) == 0);
  refuses([] { make_batch({{{3, 0}, {4}}}); }, "make_batch: example 0 holds the id 0");
}

TEST_CASE("each pass shows every example once, in a new order, with a short last batch") {
  const Task task = ten_examples();
  Tokens passes[2];
  for (Index step = 0; step < 6; ++step) {
    const Tokens sources = task(step).source.ids();
    CHECK(sources.size() == (step % 3 == 2 ? 2 : 4));
    passes[step / 3].insert(passes[step / 3].end(), sources.begin(), sources.end());
  }
  CHECK(passes[0] != passes[1]);
  for (const Tokens& pass : passes) CHECK(std::set(pass.begin(), pass.end()).size() == 10);
}

TEST_CASE("uneven shares count each token once") {
  const Threads threads(2);
  const Tensor losses = tensor({{1, 0, 0}, {3, 3, 3}}).requires_grad();
  const Tensor labels = token_ids({{0, ignored_label, ignored_label}, {0, 0, 0}});
  const auto loss_of = [&](const Batch& part) {
    const Tensor counts = part.labels != ignored_label;
    return sum(embedding(losses, part.source) * counts) / sum(counts);
  };
  CHECK(backward_in_shares({token_ids({0, 1}), labels, labels}, loss_of, {losses}, 2, Random())
            .loss == 2.5);
  CHECK(distance(losses.grad(), {{0.25, 0, 0}, {0.25, 0.25, 0.25}}) < 1e-7);
}

TEST_CASE("shares change the gradients only by rounding, with dropout too") {
  const Batch batch = ToyTask().training(GENERATE(1, 5))(0);
  const auto results = [&](Index shares, std::uint64_t seed = 0) {
    const Threads threads(2);
    const Transformer model = small_model();
    model.to(float64);
    std::vector all{tensor(Trainer(model, {.seed = seed, .shares = shares}).step(batch), float64)};
    for (const Tensor& parameter : model.parameters()) all.push_back(parameter.grad());
    return all;
  };
  const std::vector<Tensor> whole = results(1);
  for (const Index shares : {0, 2, 3, 100}) CHECK(distance(results(shares), whole) < 1e-13);
  CHECK(distance(results(1, 1), whole) > 1e-3);
}

TEST_CASE("the same seed and shares give the same bits, on one thread or two") {
  const auto trained = [](int seed, int count, Index shares) {
    const Threads threads(count);
    const Transformer model = small_model(seed);
    Trainer(model, {.steps = 4, .shares = shares}).run(ToyTask().training(12));
    return model.parameters();
  };
  CHECK(distance(trained(1, 2, 0), trained(1, 2, 0)) == 0);
  CHECK(distance(trained(1, 1, 3), trained(1, 2, 3)) == 0);
  CHECK(distance(trained(1, 1, 3), trained(2, 1, 3)) > 0.1);
}

TEST_CASE("a resumed run gives the same bits, with dropout and shuffling") {
  const TrainingOptions options{.steps = 10, .learning_rate = 0.01, .shares = 2};
  const Transformer straight = small_model();
  Trainer(straight, options).run(ten_examples());

  const Transformer stopped = small_model();
  Trainer before(stopped, options);
  for (Index step = 0; step < 5; ++step) before.step(ten_examples()(step));

  const auto restore = [](const NamedTensors& from, const NamedTensors& into) {
    for (std::size_t i = 0; i < from.size(); ++i) into.at(i).second.assign(from[i].second);
  };
  const Transformer resumed = small_model(99);
  Trainer after(resumed, options);
  restore(stopped.named_parameters(), resumed.named_parameters());
  restore(before.optimizer->state(), after.optimizer->state());
  after.steps_done = 5;
  CHECK(after.run(ten_examples()).size() == 5);
  CHECK(distance(resumed.parameters(), straight.parameters()) == 0);
}

TEST_CASE("dropout differs from step to step") {
  const Transformer model = small_model();
  Trainer trainer(model, {.learning_rate = 0});
  const Batch batch = ten_examples()(0);
  CHECK(trainer.step(batch) != trainer.step(batch));
}

TEST_CASE("a frozen parameter stays as it is") {
  const Transformer model = small_model();
  const Tensor frozen = model.output.weight.requires_grad(false);
  const Tensor before = clone(frozen);
  Trainer(model, {.steps = 2, .weight_decay = 0.1}).run(ten_examples());
  CHECK(distance(frozen, before) == 0);
  CHECK(max(abs(model.output.bias)).item() > 0);
}

TEST_CASE("an error in a share reaches the caller with its layer and line") {
  const Threads threads(2);
  const Transformer model = small_model();
  Trainer trainer(model, {.shares = 2});
  const Batch batch = make_batch({{{3}, {3}}, {{99}, {3}}});
  refuses([&] { trainer.step(batch); },
          "embedding: the id 99 at position [1, 0] is outside the range 0 to 12\n"
          "  in   source_embedding.tokens\n");
  CHECK(trainer.steps_done == 0);
}

TEST_CASE("the trainer never silently ignores a setting, or steps at a rate of 0") {
  const Bigram model;
  const auto sgd = [&] { return std::make_unique<SGD>(model.parameters()); };
  refuses([&] { Trainer(model, {}, sgd()); }, "training: the optimizer's learning_rate is 0.01");
  refuses([&] { Trainer(model, {.learning_rate = 0.01, .weight_decay = 1}, sgd()); },
          "training: weight_decay");

  Trainer trainer(model, {.steps = 2});
  const Batch batch = ten_examples()(0);
  trainer.run(ten_examples());
  refuses([&] { trainer.step(batch); }, "training: the learning rate has fallen to 0");
  trainer.options.steps = 4;
  trainer.step(batch);
  CHECK(trainer.optimizer->learning_rate == Approx(0.0005));
}

TEST_CASE("a model, a task and an optimizer of your own train and decode") {
  manual_seed(1);
  const Bigram model;
  const Example counting{{3}, {5, 6, 7}};
  CHECK(exact_match(model, {counting}) == 0);
  const double first_loss = mean_loss(model, {counting});
  auto sgd = std::make_unique<SGD>(model.parameters(), SgdOptions{.learning_rate = 10});
  Trainer trainer(model, {.steps = 20, .learning_rate = 10}, std::move(sgd));
  CHECK(trainer.run(generated_task([&](Random&) { return counting; }, 2))[0] == Approx(first_loss));
  CHECK(exact_match(model, {counting, {{3}, {5, 6}}}) == 0.5);
}

TEST_CASE("training never shows a held-out sequence") {
  const ToyTask task{.kind = Toy::reverse, .max_length = 3};
  std::set<Tokens> held_out;
  for (const Example& example : task.held_out(150)) held_out.insert(example.source);
  CHECK_THAT(static_cast<double>(held_out.size()), WithinAbs(100, 30));
  std::set<Tokens> trained;
  for (const Tensor& row : split(task.training(600)(0).source, 1)) trained.insert(row.ids());
  const auto was_trained = [&](const Tokens& digits) { return trained.contains(digits); };
  CHECK(std::count_if(held_out.begin(), held_out.end(), was_trained) == 0);
}

TEST_CASE("digits are read and written with spaces between them") {
  CHECK(format_digits(parse_digits(" 3\t0  9\r\n")) == "3 0 9");
  CHECK_THROWS_WITH(parse_digits("3 74"), StartsWith("digits: unknown symbol '74'"));
}

TEST_CASE("the default model learns to copy and to reverse", "[slow]") {
  const ToyTask task{GENERATE(Toy::copy, Toy::reverse)};
  manual_seed(0);
  const Transformer model(toy_model_config());
  const Tokens unseen = parse_digits("3 7 4");
  Trainer(model, toy_training_options()).run([&, training = task.training()](Index step) {
    Batch batch = training(step);
    for (Index i = 0; i < batch.size(); ++i) {
      Tokens source = select(batch.source, 0, i).ids();
      std::erase(source, padding_token);
      if (source == unseen) select(batch.labels, 0, i).assign(tensor(ignored_label));
    }
    return batch;
  });
  CHECK(exact_match(model, task.held_out(1000)) >= 0.999);
  CHECK(format_digits(greedy_decode(model, {unseen})[0]) ==
        (task.kind == Toy::copy ? "3 7 4" : "4 7 3"));
}

TEST_CASE("the trainer refuses a parameter that would be neither trained nor saved") {
  struct Forgetful : Bigram {
    Tensor forward(const Tensor&, const Tensor& target) const override {
      return table(target) * gain;
    }
    Tensor gain = ones({1}).requires_grad();
  };
  const Forgetful model;
  Trainer trainer(model, {.shares = GENERATE(1, 2)});
  const Batch batch = ten_examples()(0);
  refuses([&] { trainer.step(batch); }, "training: a parameter [1] made at training.cpp:");
  Trainer with_optimizer(model, {}, std::make_unique<Adam>(std::vector{model.gain}));
  refuses([&] { with_optimizer.step(batch); }, "training: a parameter [1] made at training.cpp:");
  model.gain.requires_grad(false);
  trainer.step(batch);
  CHECK(trainer.steps_done == 1);
}

TEST_CASE("a batch padded with 0 is refused for a model that hides another id") {
  const Transformer model({.vocabulary = toy_vocabulary, .d_model = 8, .padding = 5});
  const std::string message = "training: make_batch() uses 0, 1 and 2 for padding, start and end";
  refuses([&] { Trainer(model).step(ten_examples()(0)); }, message);
  refuses([&] { mean_loss(model, {{{3}, {4}}}); }, message);
  const Tensor ids = pad({{3, 4}, {4}}, 5);
  CHECK(Trainer(model).step({ids, ids, ids}) > 0);
}
