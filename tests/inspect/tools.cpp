#include <cmath>

#include "tests/test.hpp"
#include "transformer/inspect/inspect.hpp"

using namespace gradus;

namespace {

using Names = std::vector<std::string>;

Transformer small_model() {
  manual_seed(1);
  return Transformer({.vocabulary = 13, .d_model = 8, .heads = 2, .decoder_layers = 2});
}

Batch small_batch() { return make_batch({{{3, 4, 5, 6}, {6, 5}}, {{7, 8}, {8, 7}}}); }

Tensor loss_of(const SequenceModel& model, const Batch& batch = small_batch()) {
  return cross_entropy(model(batch.source, batch.target), batch.labels);
}

Index count_of(const std::string& part, const std::string& text) {
  Index count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

// A model of one's own, with a switch for each mistake.
struct Homemade : SequenceModel {
  Tensor forward(const Tensor&, const Tensor& target) const override {
    const Tensor x = tokens(target);
    const Mask mask = causal ? Mask::causal(target.size(1)) : Mask::all();
    const Tensor mixed = attention(uses_query ? query(x) : x, x, x, mask);
    return output(mixed) * loudness;
  }
  Members members() const override {
    if (!lists_query) return {{"tokens", tokens}, {"output", output}};
    return {{"tokens", tokens}, {"query", query}, {"output", output}};
  }

  Embedding tokens{13, 8};
  Linear query{8, 8};
  Linear output{8, 13};
  bool causal = true;
  bool uses_query = true;
  bool lists_query = true;
  double loudness = 1;
};

}  // namespace

TEST_CASE("the recorder keeps steps and layer outputs, and changes no result") {
  const Transformer model = small_model();
  const Batch batch = small_batch();
  const Tensor memory = model.encode(batch.source);
  const double plain = loss_of(model).item();

  const Recorder recorder;
  CHECK(loss_of(model).item() == Approx(plain));
  const Tensor weights = recorder["decoder.layers.1.cross_attention.weights"];
  CHECK(weights.shape() == Shape{2, 2, 3, 4});
  CHECK(mean(sum(weights, -1)).item() == Approx(1));
  CHECK(max(abs(recorder["encoder"] - memory)).item() < 1e-5);
  CHECK(recorder["encoder.layers.0"].values() == recorder["encoder"].values());
  CHECK_FALSE(recorder.contains("encoder.layers"));
  CHECK(recorder.names("*.weights") ==
        Names{"encoder.layers.0.self_attention.weights", "decoder.layers.0.self_attention.weights",
              "decoder.layers.0.cross_attention.weights", "decoder.layers.1.self_attention.weights",
              "decoder.layers.1.cross_attention.weights"});
  CHECK(recorder.names("encoder*").back() == "encoder");
  CHECK(recorder.names().back() == "output");
}

TEST_CASE("a recorded gradient is the one that gradients() gives") {
  const Transformer model = small_model();
  const std::string name = GENERATE("encoder", "decoder.layers.0.cross_attention.weights");
  const Recorder recorder({name});
  const Tensor loss = loss_of(model);
  const Tensor expected = gradients(loss, {recorder[name]}, {.retain_graph = true})[0];
  loss.backward();
  CHECK(max(abs(expected)).item() > 0);
  CHECK(recorder.grad(name).values() == expected.values());

  loss_of(model);  // a new value has no gradient yet
  CHECK_THROWS_WITH(recorder.grad(name), ContainsSubstring("no gradient has reached"));
}

TEST_CASE("the recorder keeps nothing that was not asked for, not even through the graph") {
  const Recorder recorder({"last"});
  std::weak_ptr<Storage> first_memory;
  {
    const Tensor first = exp(ones({4}).requires_grad());
    first_memory = first.array().storage;
    observe("first", first);
    observe("last", first * first);
  }
  CHECK(first_memory.expired());
  CHECK(recorder.names() == Names{"last"});
  CHECK_THROWS_WITH(recorder["first"], ContainsSubstring("matches none of the patterns"));
}

TEST_CASE("an unknown name is answered with the closest one") {
  const Recorder recorder;
  CHECK_THROWS_WITH(recorder["encoder"], ContainsSubstring("before the forward pass") &&
                                             ContainsSubstring("from tools.cpp:"));
  loss_of(small_model());
  CHECK_THROWS_WITH(recorder["decoder.layer.1.cross_atention.weights"],
                    ContainsSubstring("\"decoder.layers.1.cross_attention.weights\"?"));
  CHECK_THROWS_WITH(recorder["cross_attention.weights"],
                    ContainsSubstring("\"decoder.layers.0.cross_attention.weights\"?"));
}

TEST_CASE("a shape trace shows each forward op under its layer, with the observed names") {
  const ShapeTrace trace;
  loss_of(small_model()).backward();
  const std::string table = trace.table("encoder.layers.0.self_attention");
  CHECK_THAT(table,
             StartsWith("encoder\n  layers.0\n    self_attention\n      query_projection\n"));
  CHECK_THAT(table, ContainsSubstring("[2, 4, 8] [8, 8] [8] -> [2, 4, 8]\n"));
  CHECK_THAT(table, ContainsSubstring("[2, 2, 4, 4] -> [2, 2, 4, 4]  \"weights\"\n"));
  CHECK(count_of("softmax", table) == 1);
  CHECK(count_of("softmax", trace.table()) == 5);
  CHECK_THAT(trace.table(), ContainsSubstring("-> []  tools.cpp:"));
}

TEST_CASE("the text graph draws a reused result once, with an edge from each user") {
  const Tensor a = tensor(3).requires_grad().named("a");
  const Tensor b = tensor(4).requires_grad().named("b");
  const Tensor y = ((a + b) * a).named("y");
  std::string picture = graph_text(y);
  for (std::size_t at = 0; (at = picture.find("  tools.cpp")) != std::string::npos;) {
    picture.erase(at, picture.find('\n', at) - at);
  }
  CHECK(picture ==
        "● y = multiply []\n"
        "├─┐\n"
        "● │ add []\n"
        "├─┤\n"
        "○ │ b []\n"
        "  ○ a []\n");
  y.backward();
  CHECK_THROWS_WITH(graph_text(y), ContainsSubstring("before backward()"));
  CHECK_THROWS_WITH(graph_dot(tensor(1)), ContainsSubstring("requires_grad()"));
}

TEST_CASE("a transformer's graph folds into its layers") {
  const Tensor loss = loss_of(small_model());
  const std::string dot = graph_dot(loss, {.depth = 1});
  CHECK(count_of("fillcolor", dot) == 6);  // two embeddings, two stacks, the output and the loss
  CHECK(count_of("->", dot) == 5);
  CHECK(count_of("label=\"cross_attention", graph_dot(loss)) == 2);
  CHECK(count_of("label=\"softmax", graph_dot(loss, {.depth = 0})) == 5);
  CHECK_THAT(graph_dot(exp(loss).named("a \"b\" \\")), ContainsSubstring(R"(a \"b\" \\ = exp)"));
}

TEST_CASE("a chain of a million ops can be drawn", "[slow]") {
  const Tensor one = tensor(1);
  Tensor y = tensor(0).requires_grad();
  for (int i = 0; i < 1'000'000; ++i) y = y + one;
  CHECK(count_of("->", graph_dot(y)) == 1'000'000);
  CHECK_THAT(graph_text(y), EndsWith("... and 999801 more\n"));
}

TEST_CASE("the profiler counts every op once, by op and by layer") {
  const Profiler profiler;
  loss_of(small_model()).backward();
  CHECK(profiler.by_op().at("softmax").calls == 5);
  CHECK(profiler.by_op().at("linear").backward > 0);
  CHECK_FALSE(profiler.by_op().contains("softmax_backward"));
  CHECK(profiler.by_layer(4).at("decoder.layers.1.feed_forward.expand").calls == 1);
  CHECK(profiler.by_layer().at("decoder.layers.1.feed_forward").calls == 3);
  CHECK_THAT(profiler.table(1), ContainsSubstring("\ndecoder "));
}

TEST_CASE("the NaN finder names the op that made the first NaN or infinity") {
  const Tensor x = tensor({1, 0, -1}).requires_grad();
  const NanFinder finder;
  CHECK_THROWS_WITH(log(x), StartsWith("log: the result holds nan at [2]") &&
                                ContainsSubstring("from -1 to 1\n  from tools.cpp:"));
  CHECK_THROWS_WITH(exp(x * 100), StartsWith("exp: the result holds inf at [0]"));
  CHECK_THROWS_WITH(tensor({1, NAN}) * 2, ContainsSubstring("already holds nan at [1]"));
  CHECK_THROWS_WITH(tensor({INFINITY}).requires_grad() * 2, ContainsSubstring("already holds inf"));
  CHECK_THROWS_WITH(cross_entropy(tensor({{0, -INFINITY}}), token_ids({1})),
                    StartsWith("cross_entropy: the result holds inf"));
  CHECK_THROWS_WITH(sum(sqrt(x * x)).backward(),
                    StartsWith("sqrt: the gradient of input 1 holds inf at [1]") &&
                        ContainsSubstring("the backward pass of sqrt\n  from tools.cpp:"));
}

TEST_CASE("the NaN finder expects the infinities of a mask") {
  const NanFinder finder;
  CHECK_NOTHROW(loss_of(small_model()).backward());
}

TEST_CASE("the backward stepper stops at an op, a layer or a named tensor") {
  const Transformer model = small_model();
  const auto ops_at = [&](const std::string& pattern) {
    Names ops;
    const BackwardStepper stepper(
        pattern, [&](const BackwardStep& step) { ops.push_back(step.node.origin.op); });
    loss_of(model).backward();
    return ops;
  };
  CHECK(ops_at("softmax").size() == 5);
  CHECK(ops_at("decoder.layers.1.feed_forward") == Names{"linear", "relu", "linear"});
  model.parameters();  // names them
  CHECK(ops_at("output.bias") == Names{"leaf"});

  std::string text;
  const BackwardStepper stepper("multiply",
                                [&](const BackwardStep& step) { text = to_string(step); });
  (tensor(3).requires_grad().named("a") * 4 + 1).backward();
  CHECK_THAT(text, StartsWith("backward of multiply, from tools.cpp:") &&
                       EndsWith("gradient in: 1\n  gradient out to input 1 (a): 4"));
}

TEST_CASE("the check-up passes sound models, and leaves them as they were") {
  manual_seed(GENERATE(1, 2, 3));
  const Transformer model({.vocabulary = 13,
                           .dropout = 0.1,
                           .pre_norm = GENERATE(false, true),
                           .tie_weights = GENERATE(false, true)});
  CHECK(check_up(model, ToyTask().training(8)(0)).problems == Names{});
  CHECK(model.training);
  CHECK_FALSE(model.output.bias.has_grad());
  CHECK(check_up(Homemade(), small_batch()).problems == Names{});
}

TEST_CASE("the check-up finds each mistake, and only that one") {
  manual_seed(1);
  Homemade model;
  Batch batch = small_batch();
  const auto finds = [&](std::size_t count, const std::string& text) {
    const CheckUp report = check_up(model, batch);
    CHECK(report.problems.size() == count);
    CHECK_THAT(to_string(report), ContainsSubstring("PROBLEM  " + text));
  };
  SECTION("unlisted") {
    model.lists_query = false;
    finds(2, "a parameter [8, 8] made at tools.cpp:");
  }
  SECTION("unused") {
    model.uses_query = false;
    finds(2, "query.weight gets no gradient");
  }
  SECTION("frozen") {
    model.query.bias.requires_grad(false);
    finds(1, "query.bias gets no gradient");
  }
  SECTION("too loud") {
    model.loudness = 100;
    finds(1, "the first loss is");
  }
  SECTION("no causal mask") {
    model.causal = false;
    finds(1, "the decoder can see the future");
  }
  SECTION("unshifted") {
    batch.labels = batch.target;
    finds(1, "each label is the token");
  }
}

TEST_CASE("the trainer explains a bad gradient and keeps its weights, with or without clipping") {
  const auto steep = [](const Tensor& query, const Tensor& key, const Tensor& value,
                        const Mask& mask) {
    return attention(query, key, value, mask) + sqrt(query * 0);
  };
  const Transformer model({.vocabulary = 13, .attention = steep});
  const std::vector<double> before = model.source_embedding.tokens.weight.values();
  Trainer trainer(model, {.max_grad_norm = GENERATE(0.0, 1.0)});
  CHECK_THROWS_WITH(trainer.step(small_batch()),
                    StartsWith("training: diverged at step 1, in sqrt: the gradient") &&
                        ContainsSubstring("in   decoder.layers.0.cross_attention"));
  CHECK(model.source_embedding.tokens.weight.values() == before);
}

TEST_CASE("a last update that overflows does not go unnoticed") {
  const Transformer model = small_model();
  Trainer trainer(model, {.steps = 1, .schedule = constant_schedule(1e60), .max_grad_norm = 0});
  CHECK_THROWS_WITH(trainer.step(small_batch()), StartsWith("training: diverged at step 1: "));
}
