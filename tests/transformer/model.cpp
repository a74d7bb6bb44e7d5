#include "tests/autograd/fixture.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

namespace {

ModelConfig two_layers(bool pre_norm) {
  manual_seed(1);
  return {.vocabulary = 9,
          .d_model = 8,
          .heads = 2,
          .encoder_layers = 2,
          .decoder_layers = 2,
          .pre_norm = pre_norm};
}

}  // namespace

TEST_CASE("logits, loss, gradients and ten Adam steps match torch.nn.Transformer") {
  const bool pre_norm = GENERATE(false, true);
  const Index shares = GENERATE(1, 2);
  const auto torch = pytorch_fixture(pre_norm ? "pre_norm" : "post_norm");
  const Transformer model({.vocabulary = 7,
                           .d_model = 6,
                           .heads = 2,
                           .d_ff = 5,
                           .encoder_layers = 2,
                           .decoder_layers = 2,
                           .pre_norm = pre_norm,
                           .final_norm = true});
  model.to(float64);
  const NamedTensors parameters = model.named_parameters();
  REQUIRE(torch.size() == 5 + 3 * parameters.size());
  for (const auto& [name, parameter] : parameters) parameter.assign(torch.at("start." + name));
  const Batch batch{to(torch.at("source"), int32), to(torch.at("target"), int32),
                    to(torch.at("labels"), int32)};

  const Tensor logits = model(batch.source, batch.target);
  CHECK(distance(logits, torch.at("logits")) < 1e-10);
  const Tensor loss = cross_entropy(logits, batch.labels, {.label_smoothing = 0.1});
  CHECK(distance(loss, torch.at("loss")) < 1e-10);
  loss.backward();
  for (const auto& [name, parameter] : parameters) {
    INFO(name);
    CHECK(distance(parameter.grad(), torch.at("grad." + name)) < 1e-10);
  }

  Trainer(model, {.steps = 10,
                  .schedule = constant_schedule(0.01),
                  .label_smoothing = 0.1,
                  .max_grad_norm = 0,
                  .shares = shares})
      .run([&](Index) { return batch; });
  for (const auto& [name, parameter] : parameters) {
    INFO(name);
    CHECK(distance(parameter, torch.at("trained." + name)) < 1e-8);
  }
}

TEST_CASE("padding does not change a sentence's logits") {
  const Transformer model(two_layers(GENERATE(false, true)));
  const Example sentence{GENERATE(Tokens{3, 4}, Tokens{}), {5}};
  const Batch alone = make_batch({sentence});
  const Batch beside = make_batch({{{8, 7, 6, 5, 4}, {3, 4, 5, 6}}, sentence});
  const Tensor padded = slice(model(beside.source, beside.target), 0, 1, 2);
  CHECK(distance(slice(padded, 1, 0, 2), model(alone.source, alone.target)) < 1e-5);
}

TEST_CASE("the decoder cannot see the future") {
  const Transformer model(two_layers(GENERATE(false, true)));
  const Tensor source = token_ids({{3, 4, 5}});
  const Tensor change =
      abs(model(source, token_ids({{1, 3, 4, 5}})) - model(source, token_ids({{1, 3, 8, 5}})));
  CHECK((max(change, -1) > 0).values() == Values{0, 0, 1, 1});
}

TEST_CASE("a cache gives the same logits however the tokens are fed") {
  const Transformer model(two_layers(GENERATE(false, true)));
  const Evaluating evaluating(model);
  const Tensor source = token_ids({{3, 4, 5}, {6, 0, 0}});
  const Tensor target = token_ids({{1, 3, 4, 5, 6, 7, 8, 3}, {1, 8, 8, 7, 3, 3, 4, 5}});
  for (const Shape& pieces : {Shape{8}, {1, 1, 1, 1, 1, 1, 1, 1}, {3, 2, 3}}) {
    Cache cache;
    std::vector<Tensor> logits;
    for (const Index length : pieces) {
      const Tensor unseen = slice(target, 1, cache.length, cache.length + length);
      logits.push_back(model.output(model.decode(unseen, model.encode(source), source, &cache)));
    }
    CHECK(distance(concatenate(logits, 1), model(source, target)) < 1e-5);
  }
}

TEST_CASE("a long batch gives the same logits and gradients as through plain attention") {
  ModelConfig config = two_layers(false);
  config.encoder_layers = config.decoder_layers = 1;
  const Batch batch = make_batch({{Tokens(131, 3), Tokens(140, 4)}, {{5, 6}, {7, 8}}});
  const auto results = [&] {
    manual_seed(1);
    const Transformer model(config);
    const Tensor logits = model(batch.source, batch.target);
    std::vector<Tensor> all = gradients(cross_entropy(logits, batch.labels), model.parameters());
    all.push_back(logits);
    return all;
  };
  const std::vector<Tensor> blocked = results();
  int calls = 0;
  config.attention = [&](const Tensor& q, const Tensor& k, const Tensor& v, const Mask& mask) {
    ++calls;
    return attention(q, k, v, mask);
  };
  CHECK(distance(blocked, results()) < 1e-5);
  CHECK(calls == 3);
}

TEST_CASE("positions go on past the table that is worked out in advance") {
  const InputEmbedding embed(two_layers(false));
  embed.tokens.weight.assign(tensor(0));
  const Tensor expected = slice(sinusoidal_positions(1026, 8), 0, 1022, 1026);
  CHECK(distance(embed(token_ids({3, 3, 3, 3}), 1022), expected) < 1e-6);
}

TEST_CASE("the layers of a stack have different weights in different memory") {
  const Transformer model(two_layers(false));
  const std::vector<Tensor> first = model.encoder.layers[0].parameters();
  const std::vector<Tensor> second = model.encoder.layers[1].parameters();
  for (std::size_t i = 0; i < first.size(); ++i) {
    CHECK(first[i].array().storage != second[i].array().storage);
    if (first[i].rank() == 2) CHECK(distance(first[i], second[i]) > 0.01);
  }
}

TEST_CASE("a tied matrix is listed once, gets every gradient, and steps once") {
  ModelConfig config = two_layers(false);
  const Transformer apart(config);
  config.tie_weights = true;
  manual_seed(1);
  const Transformer tied(config);
  CHECK(tied.parameters().size() == apart.parameters().size() - 2);

  const Tensor matrix = tied.output.weight;
  const Tensor uses[] = {apart.source_embedding.tokens.weight, apart.target_embedding.tokens.weight,
                         apart.output.weight};
  for (const Tensor& use : uses) use.assign(matrix);
  const Batch batch = make_batch({{{3, 4}, {5, 3}}});
  cross_entropy(apart(batch.source, batch.target), batch.labels).backward();
  cross_entropy(tied(batch.source, batch.target), batch.labels).backward();
  SGD(tied.parameters(), {.learning_rate = 1}).step();
  CHECK(distance(matrix, uses[0] - uses[0].grad() - uses[1].grad() - uses[2].grad()) < 1e-6);
}

TEST_CASE("an error inside the model names the layer and your line") {
  const Transformer model(two_layers(false));
  const Tensor ids = token_ids({{3, 4}});
  refuses([&] { model(ids, token_ids({{1, 9}})); },
          "embedding: the id 9 at position [0, 1] is outside the range 0 to 8\n"
          "  in   target_embedding.tokens\n");
  refuses([&] { model(token_ids({1, 2}), ids); },
          "padding mask: needs tokens [batch, keys], but got [2]");
  refuses([&] { model(ids, token_ids({{1}, {1}})); },
          "decoder: the target [2, 1, 8] and the source [1, 2, 8] are not of the same batch");
  model.decoder.layers[1].feed_forward.expand.weight.reset(ones({7, 32}).array());
  refuses([&] { model(ids, ids); },
          "linear: cannot multiply [1, 2, 8] by [7, 32]: 8 columns meet 7 rows\n"
          "  in   decoder.layers.1.feed_forward.expand\n");
}

TEST_CASE("a configuration that cannot work is refused by name") {
  refuses([] { Transformer({.d_model = 8}); }, "model: vocabulary must be at least 1, not 0");
  refuses([] { Transformer({.vocabulary = 5, .heads = 3}); }, "attention: d_model 32 cannot be");
  refuses([] { Transformer({.vocabulary = 5, .dropout = 1}); }, "model: dropout must be");

  ModelConfig config{.vocabulary = 5};
  config.positions = [](Index length, Index) { return ones({length, 1}); };
  refuses([&] { Transformer{config}; }, "model: config.positions must give a constant");
  config.positions = [](Index length, Index width) { return normal_parameter({length, width}, 1); };
  refuses([&] { Transformer{config}; }, "model: config.positions must give a constant");
}

TEST_CASE("pre-norm brings its final norm, even when it is switched on afterwards") {
  ModelConfig config{.vocabulary = 5};
  CHECK_FALSE(Transformer(config).decoder.final_norm.has_value());
  config.pre_norm = true;
  CHECK(Transformer(config).decoder.final_norm.has_value());
}
