#include "nn/nn.hpp"
#include "tests/autograd/helpers.hpp"

using namespace gradus;

namespace {

struct Block : Module {
  Tensor operator()(const Tensor& x) const {
    const Scope scope(*this);
    return dropout(tanh(linear(norm(x))));
  }
  Members members() const override {
    return {{"norm", norm}, {"linear", linear}, {"dropout", dropout}};
  }

  LayerNorm norm{3};
  Linear linear{3, 3};
  Dropout dropout{0.5};
};

struct Network : Module {
  Tensor operator()(const Tensor& ids, Caller = {}) const {
    const Scope scope(*this);
    Tensor x = table(ids);
    for (const Block& block : blocks) x = block(x);
    return matmul(x, transpose(output));
  }
  Members members() const override {
    return {{"table", table}, {"blocks", blocks}, {"absent", absent}, {"output", output}};
  }

  Embedding table{4, 3};
  std::vector<Block> blocks = std::vector<Block>(2);
  std::optional<Linear> absent;
  Tensor output = table.weight;
};

}  // namespace

static_assert(std::is_move_constructible_v<Linear> && !std::is_copy_constructible_v<Linear>);

TEST_CASE("parameters have dotted names, and a shared one is listed once") {
  const Network network;
  std::string names;
  for (const Tensor& parameter : network.parameters()) names += parameter.name() + " ";
  CHECK(names ==
        "output blocks.0.norm.gain blocks.0.norm.bias blocks.0.linear.weight blocks.0.linear.bias "
        "blocks.1.norm.gain blocks.1.norm.bias blocks.1.linear.weight blocks.1.linear.bias ");
  CHECK(network.parameter_count() == 12 + 2 * 18);
  CHECK_THAT(fmt::format("{}", network),
             ContainsSubstring("weight [4, 3] (tied)") && EndsWith("\n48 parameters"));
}

TEST_CASE("a module passes gradcheck, through dropout and a tied matrix") {
  manual_seed(1);
  const Network network;
  network.to(float64);
  CHECK(network.output.is(network.table.weight));
  CHECK_THAT(gradcheck([&] { return network(token_ids({1, 3, 1})); }, network.parameters()).report,
             StartsWith("gradcheck passed: 576 derivatives"));
}

TEST_CASE("Linear starts with small weights of both signs, and computes x·W + b") {
  manual_seed(1);
  const Linear wide(100, 50);
  CHECK(distance(stack({min(wide.weight), max(wide.weight)}), {-0.1, 0.1}) < 1e-3);

  const Linear layer(2, 3);
  layer.weight.assign(tensor({{1, 2, 3}, {4, 5, 6}}));
  layer.bias.assign(tensor({0, 0, 100}));
  CHECK(layer(tensor({1, 10})).values() == Values{41, 52, 163});
}

TEST_CASE("dropout is on in training and off in evaluation, all the way down") {
  manual_seed(1);
  const Network network;
  const Tensor ids = token_ids({0, 1, 2, 3});
  const auto varies = [&] { return network(ids).values() != network(ids).values(); };
  CHECK(varies());
  network.eval();
  CHECK(!varies());
  network.train();
  network.blocks[0].eval();
  {
    const Evaluating evaluating(network);
    CHECK(!varies());
    CHECK(!network(ids).needs_grad());
  }
  CHECK(varies());
  CHECK(!network.blocks[0].dropout.training);
}

TEST_CASE("an error names the layer, in forward and in backward, even after a move") {
  Network built;
  const Network network = std::move(built);
  const Tensor loss = sum(network(token_ids({1})));
  network.blocks[1].linear.bias.set({0}, 1);
  CHECK_THROWS_WITH(loss.backward(), ContainsSubstring("of linear\n  in   blocks.1.linear\n"));

  network.blocks[1].norm.gain.reset(ones({5}).array());
  CHECK_THROWS_WITH(network(token_ids({1})),
                    ContainsSubstring("\n  in   blocks.1.norm\n  from modules.cpp:11"));
  refuses([] { Linear(2, 3)(ones({4, 5})); }, "linear: cannot multiply [4, 5] by [2, 3]");
}

TEST_CASE("mse_loss averages squared errors, and refuses to broadcast") {
  CHECK(mse_loss(tensor({1, 2}), tensor({2, 5})).item() == 5);
  refuses([] { mse_loss(ones({2, 1}), ones({2})); },
          "mse_loss: the prediction is [2, 1] but the target is [2]");
}

TEST_CASE("a vector of parameters is listed item by item") {
  struct Polynomial : Module {
    Members members() const override { return {{"terms", terms}, {"offset", offset}}; }
    std::vector<Tensor> terms = {ones({2}).requires_grad(), ones({3}).requires_grad()};
    Tensor offset = ones({}).requires_grad();
  };
  std::string names;
  for (const auto& [name, parameter] : Polynomial().named_parameters()) names += name + " ";
  CHECK(names == "terms.0 terms.1 offset ");
  CHECK_THAT(to_string(Polynomial()), ContainsSubstring("terms.1 [3]"));
}

TEST_CASE("a dropout that members() leaves out cannot spoil an evaluation") {
  struct Forgetful : Block {
    Members members() const override { return {{"norm", norm}, {"linear", linear}}; }
  };
  const Forgetful forgetful;
  forgetful.eval();
  CHECK_THROWS_WITH(forgetful(ones({3})), ContainsSubstring("add it to members()"));

  const Block listed;
  listed.eval();
  listed.dropout.train();  // on purpose
  CHECK(min(abs(listed(randn({50, 3})))).item() == 0);
}
