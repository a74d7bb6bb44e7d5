#include "autograd/inspect/recorder.hpp"
#include "tests/test.hpp"
#include "transformer/transformer.hpp"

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
  CHECK_THROWS_WITH(recorder["encoder"], ContainsSubstring("before the forward pass"));
  loss_of(small_model());
  CHECK_THROWS_WITH(recorder["decoder.layer.1.cross_atention.weights"],
                    ContainsSubstring("\"decoder.layers.1.cross_attention.weights\"?"));
  CHECK_THROWS_WITH(recorder["cross_attention.weights"],
                    ContainsSubstring("\"decoder.layers.0.cross_attention.weights\"?"));
}
