#include "tests/autograd/fixture.hpp"
#include "transformer/family/family.hpp"

using namespace gradus;

namespace {

constexpr RecurrentCell lstm = RecurrentCell::lstm;
constexpr RecurrentCell gru = RecurrentCell::gru;

Tensor present_up_to(const Tensor& lengths, Index length) {
  return arange(length) < unsqueeze(lengths, 1);
}

Tokens random_tokens(Random& random, Index length) {
  Tokens tokens(length);
  for (int& token : tokens) token = first_symbol + static_cast<int>(random.integer(10));
  return tokens;
}

const ModelConfig two_layers{.vocabulary = toy_vocabulary,
                             .d_model = 12,
                             .heads = 2,
                             .encoder_layers = 2,
                             .decoder_layers = 2};

}  // namespace

TEST_CASE("LSTM and GRU layers give PyTorch's values and gradients on a padded batch") {
  const RecurrentCell cell = GENERATE(lstm, gru);
  const DType dtype = GENERATE(float64, float32);
  const double tolerance = dtype == float64 ? 1e-10 : 1e-5;
  const auto expected = pytorch_fixture(cell == lstm ? "lstm" : "gru");
  const Recurrent layer(cell, 2, 3, {.layers = 2, .bidirectional = true});
  layer.to(dtype);
  const Tensor x = zeros({3, 4, 2}, dtype).requires_grad();
  const Tensor first = zeros({2, 3, state_parts(cell), 6}, dtype).requires_grad();
  NamedTensors inputs = layer.named_parameters();
  inputs.insert(inputs.end(), {{"x", x}, {"first", first}});
  for (const auto& [name, input] : inputs) input.assign(expected.at(name));

  const auto [outputs, state] = layer(x, present_up_to(expected.at("lengths"), 4),
                                      {select(first, 0, 0), select(first, 0, 1)});
  CHECK(outputs.dtype() == dtype);
  CHECK(distance(outputs, expected.at("outputs")) < tolerance);
  CHECK(distance(stack(state), expected.at("state")) < tolerance);
  (sum(sin(outputs)) + sum(cos(stack(state)))).backward();
  for (const auto& [name, input] : inputs) {
    INFO(name);
    CHECK(distance(input.grad(), expected.at("grad." + name)) < tolerance);
  }
}

TEST_CASE("recur passes gradcheck at any size, in either direction, with gaps anywhere") {
  const RecurrentCell cell = GENERATE(lstm, gru);
  const bool reverse = GENERATE(false, true);
  manual_seed(1);
  for (const Shape& size : {Shape{3, 2, 1}, Shape{1, 1, 9}, Shape{4, 3, 2}, Shape{0, 2, 2}}) {
    const Index gates = gate_count(cell) * size[2];  // of [length, batch, width]
    const RecurrenceOptions options{rand(size.axes(0, 2)) < 0.8, reverse};
    const auto op = [&](const Tensor& x, const Tensor& first, const Tensor& w, const Tensor& b) {
      return recur(cell, x, first, transpose(w), b, options);
    };
    const GradcheckResult result =
        gradcheck(op, randn(size.with(2, gates)), randn({size[1], state_parts(cell), size[2]}),
                  randn({gates, size[2]}), randn({gates}));
    INFO(to_string(size) << result.report);
    CHECK(result.passed);
  }
}

TEST_CASE("a wide recurrent layer on two threads agrees with float64 on one") {
  const RecurrentCell cell = GENERATE(lstm, gru);
  manual_seed(2);
  const Recurrent layer(cell, 5, 83, {.bidirectional = true});
  const Tensor x = randn({13, 9, 5});
  const Tensor present = present_up_to(arange(13), 9);
  const auto results = [&](DType dtype, int count) {
    const Threads threads(count);
    layer.to(dtype);
    const Tensor outputs = layer(x, present).outputs;
    std::vector<Tensor> all = gradients(sum(outputs * outputs), layer.parameters());
    all.push_back(outputs);
    return all;
  };
  CHECK(distance(results(float32, 2), results(float64, 1)) < 1e-4);
}

TEST_CASE("saturated gates give finite values and gradients") {
  const Recurrent layer(GENERATE(lstm, gru), 1, 20);
  const Tensor outputs = layer(tensor({{{1e6}, {-1e6}, {1e6}}})).outputs;
  CHECK(max(abs(outputs)).item() <= 1);
  for (const Tensor& grad : gradients(sum(outputs), layer.parameters())) {
    CHECK(std::isfinite(sum(grad).item()));
  }
}

TEST_CASE("a recurrent layer says what is wrong with its arguments") {
  const LSTM layer(2, 3);
  const Tensor x = ones({4, 5, 2});
  refuses([&] { layer(ones({5, 2})); }, "recurrent: cannot read [5, 2]");
  refuses([&] { layer(x, ones({5, 4})); }, "recurrent: `present` is [5, 4]");
  refuses([&] { layer(x, {}, {ones({4, 3})}); }, "recurrent: the state must be [4, 2, 3]");
  refuses([&] { layer(x, {}, RecurrentState(2)); }, "recurrent: got states for 2 layers");
  refuses([&] { GRU(2, 0); }, "recurrent: in, width and layers must be at least 1");
  refuses([&] { recur(gru, x, x, ones({3, 12}), x); }, "recur: the weight must be [3, 9]");
  refuses([&] { Seq2Seq({.vocabulary = 5, .d_model = 7}); }, "model: a recurrent model needs");
  refuses([&] { Seq2Seq({.vocabulary = 5, .encoder_layers = 2}); }, "model: 2 encoder layers");
  CHECK_THROWS_WITH(gradients(sum(layer(x).outputs), layer.parameters(), {.create_graph = true}),
                    ContainsSubstring("no higher-order gradients"));
}

TEST_CASE("padding does not change a sentence's logits in a recurrent model") {
  const Seq2SeqOptions options{GENERATE(lstm, gru), GENERATE(true, false)};
  Random random(3);
  const Seq2Seq model(two_layers, options);
  std::vector<Tokens> sources;
  std::vector<Tokens> targets;
  for (Index i = 0; i < 6; ++i) {
    sources.push_back(random_tokens(random, 1 + random.integer(9)));
    targets.push_back(random_tokens(random, 1 + random.integer(9)));
  }
  const Tensor together = model(pad(sources), pad(targets));
  for (Index i = 0; i < 6; ++i) {
    const Tensor alone = select(model(pad({sources[i]}), pad({targets[i]})), 0, 0);
    CHECK(distance(slice(select(together, 0, i), 0, 0, alone.size(0)), alone) < 1e-5);
  }
}

TEST_CASE("a recurrent model decodes the same with its cache as without") {
  const Seq2SeqOptions options{GENERATE(lstm, gru), GENERATE(true, false)};
  manual_seed(4);
  Random random(4);
  const Seq2Seq model(two_layers, options);
  model.to(float64);  // so that rounding cannot decide a near tie
  std::vector<Tokens> sources;
  for (const Index length : {5, 1, 7, 3}) sources.push_back(random_tokens(random, length));

  const Tensor target = randint(toy_vocabulary, {4, 8});
  const Tensor whole = model(pad(sources), target);
  Cache cache;
  for (const Index seen : {3, 4, 5, 8}) {
    const Tensor logits = model.next_logits(pad(sources), slice(target, 1, 0, seen), cache);
    CHECK(distance(logits, select(whole, 1, seen - 1)) < 1e-12);
  }

  // The limits differ, so some sentences leave the batch before others.
  const DecodingOptions cached{.max_tokens = 2, .extra_tokens_per_input_token = 1};
  DecodingOptions uncached = cached;
  uncached.use_cache = false;
  CHECK(greedy_decode(model, sources, cached) == greedy_decode(model, sources, uncached));
  const std::vector<Hypothesis> quick = beam_search(model, sources, {.beams = 3}, cached);
  const std::vector<Hypothesis> slow = beam_search(model, sources, {.beams = 3}, uncached);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    CHECK(quick[i].tokens == slow[i].tokens);
    CHECK(quick[i].score == Approx(slow[i].score));
  }
}

TEST_CASE("a recurrent model's dropout does not depend on how the batch is shared out") {
  const auto losses = [](Index shares) {
    manual_seed(5);
    ModelConfig config = two_layers;
    config.dropout = 0.3;
    const Seq2Seq model(config);
    const TrainingOptions options{.steps = 3, .learning_rate = 0.01, .shares = shares};
    return tensor(Trainer(model, options).run(ToyTask().training(7)), {3});
  };
  CHECK(distance(losses(1), losses(3)) < 1e-5);
}
