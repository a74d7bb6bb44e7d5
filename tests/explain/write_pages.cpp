// write_pages FOLDER writes the pages that test_page.py opens. Beside them, in expected.json, go
// the numbers that they ought to show, worked out here without any of explain's own code.
#include <fstream>
#include <nlohmann/json.hpp>

#include "autograd/inspect/recorder.hpp"
#include "cli/explain/explain.hpp"
#include "transformer/family/family.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;
using nlohmann::json;

namespace {

std::vector<double> row(const Tensor& by_head, Index head, Index query) {
  return select(select(select(by_head, 0, 0), 0, head), 0, query).values();
}

json head_numbers(const Recorder& recorder, const std::string& path, Index head, Index query) {
  const Tensor scores = recorder[path + ".scores"];
  const Tensor scaled = recorder[path + ".scaled"];
  return {{"query", row(recorder[path + ".query"], head, query)},
          {"scores", row(scores, head, query)},
          {"scaled", row(scaled, head, query)},
          {"weights", row(recorder[path + ".weights"], head, query)},
          {"output", row(recorder[path + ".mixed"], head, query)},
          {"unmasked", row(softmax(scaled), head, query)},
          {"unscaled", row(softmax(hide(scores, Mask::causal(scores.size(-1)))), head, query)}};
}

json reversal_page(const std::string& folder) {
  const Transformer model(toy_model_config());
  const Tokens digits = parse_digits("3 1 4 1 5 9 2 6");
  const Tensor source = pad({digits});
  Tokens answer(digits.rbegin(), digits.rend());
  answer.insert(answer.begin(), start_token);
  const Tensor target = pad({answer});

  json expected;
  ExplainOptions options{
      .html = folder + "/reversal.html", .title = "Reversal", .label = digit_label};
  const auto keep_snapshot = [&](Index step, double) {
    if (step % 75 != 0) return;
    options.snapshots.push_back(Snapshot::of(model, step));
    const Recorder recorder;
    model(source, target);
    expected["snapshots"].push_back(recorder["decoder.layers.0.cross_attention.weights"].values());
  };
  keep_snapshot(0, 0);
  Trainer trainer(model, toy_training_options());
  options.losses = trainer.run(ToyTask{Toy::reverse}.training(), keep_snapshot);
  explain(model, digits, options);

  // In float64, since the model is so sure that the loss would drown in float32's rounding.
  model.to(float64);
  const Recorder recorder;
  const Index position = 4;
  const Tensor logits = select(model(source, target), 1, position);
  cross_entropy(logits, token_ids({answer[position + 1]}, {1})).backward();
  const Tensor at_input = recorder.grad("source_embedding");
  const Tensor at_layer = recorder.grad("encoder.layers.0");
  expected["head"] = head_numbers(recorder, "decoder.layers.0.self_attention", 0, 3);
  for (int id = 0; id < toy_vocabulary; ++id) {
    expected["at_temperature_5"][digit_label(id)] = softmax(logits / 5).at({0, id});
  }
  expected["dependence"] = sqrt(sum(at_input * at_input, -1)).values();
  expected["encoder_gradient"] = sqrt(sum(at_layer * at_layer)).item();
  return expected;
}

std::string awkward_label(int id) {
  const std::vector<std::string> labels = {"</script><script>window.injected = 1</script>",
                                           "<img src=x onerror='window.injected=1'>",
                                           "<!--<script>",
                                           "\"&amp;\\",
                                           "动物",
                                           "\xff\n"};
  return labels[id % labels.size()];
}

// GPT-2's 12 layers of 12 heads, but narrower.
json gpt_page(const std::string& folder) {
  const Gpt model(gpt_config(60, 96, 12, 12), 64);
  Tokens prompt;
  for (int id = 0; id < 30; ++id) prompt.push_back(id);
  explain(model, prompt,
          {.html = folder + "/gpt.html",
           .title = "</title><b>" + awkward_label(1),
           .label = awkward_label,
           .decoding = {.max_tokens = 1}});
  const Recorder recorder;
  const Tensor logits = select(select(model({}, pad({prompt})), 0, 0), 0, -1);
  return {{"head", head_numbers(recorder, "decoder.layers.7.self_attention", 5, 3)},
          {"top_probability", max(softmax(logits)).item()}};
}

json bert_page(const std::string& folder) {
  const Bert model(bert_config(20, 16, 2, 2), 16);
  const Tokens text = {5, 6, 4, 7, 4, 8};
  explain(model, text, {.html = folder + "/bert.html", .mask_token = 4});
  const Tokens best = argmax(model({}, pad({text})), -1).ids();
  return {{"answer", {std::to_string(best[2]), std::to_string(best[4])}}};
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) fail("write_pages", "name the folder to write in");
  const std::string folder = argv[1];
  std::ofstream(folder + "/expected.json") << json{
      {"reversal", reversal_page(folder)}, {"gpt", gpt_page(folder)}, {"bert", bert_page(folder)}};
}
