// gradus-bench: times the trainer's own step (forward, backward, Adam) on the models that peers.py
// describes, and prints "name milliseconds" for each.
#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/timing.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;
using nlohmann::json;

namespace {

constexpr const char* usage =
    "usage: gradus-bench [--loop] WORKLOADS.json [NAME ...]\n"
    "       gradus-bench --gemm-peak\n"
    "--loop times loss.backward() and optimizer.step() instead of the trainer.";

// The peers' "gpt": the encoder stack under a causal mask, with fixed positions.
struct CausalModel : SequenceModel {
  explicit CausalModel(const ModelConfig& config) : input(config), stack(config), output(config) {}
  Members members() const override {
    return {{"input", input}, {"stack", stack}, {"output", output}};
  }
  Tensor forward(const Tensor& /*source*/, const Tensor& target) const override {
    return output(stack(input(target), Mask::causal(target.size(1))));
  }

  InputEmbedding input;
  Encoder stack;
  OutputLayer output;
};

std::unique_ptr<SequenceModel> make_model(const json& workload) {
  const bool gpt = workload.at("model") == "gpt";
  const ModelConfig config{.vocabulary = workload.at("vocabulary"),
                           .d_model = workload.at("d_model"),
                           .heads = workload.at("heads"),
                           .d_ff = workload.at("d_ff"),
                           .encoder_layers = workload.at("layers"),
                           .decoder_layers = workload.at("layers"),
                           .dropout = workload.at("dropout"),
                           .pre_norm = true,
                           .activation = gpt ? Activation::gelu : Activation::relu};
  if (gpt) return std::make_unique<CausalModel>(config);
  auto model = std::make_unique<Transformer>(config);
  // The peers drop out sublayer outputs only.
  model->source_embedding.dropout.rate = 0;
  model->target_embedding.dropout.rate = 0;
  return model;
}

Batch random_batch(const json& workload) {
  const Index rows = workload.at("batch");
  const Index length = workload.at("length");
  const Index vocabulary = workload.at("vocabulary");
  const Tensor no_padding = to(to(randint(vocabulary - 1, {rows, length}), float32) + 1, int32);
  Batch batch{no_padding, randint(vocabulary, {rows, length}), randint(vocabulary, {rows, length})};
  for (Index row = 0; workload.value("padded", false) && row < rows; ++row) {
    for (Index i = length - length * row / (2 * rows); i < length; ++i) {
      batch.source.set({row, i}, padding_token);
      batch.labels.set({row, i}, ignored_label);
    }
  }
  return batch;
}

double time_step(const json& workload, bool by_hand) {
  const std::unique_ptr<SequenceModel> model = make_model(workload);
  const Batch batch = random_batch(workload);

  Trainer trainer(*model, {.schedule = constant_schedule(1e-4), .max_grad_norm = 0},
                  std::make_unique<Adam>(model->parameters(), AdamOptions{.learning_rate = 1e-4}));
  if (!by_hand) return median_milliseconds([&] { trainer.step(batch); });
  return median_milliseconds([&] {
    trainer.optimizer->zero_grad();
    cross_entropy((*model)(batch.source, batch.target), batch.labels).backward();
    trainer.optimizer->step();
  });
}

// GFLOP/s with every thread multiplying matrices of its own, at the best of a few sizes.
double gemm_peak() {
  double best = 0;
  for (const Index size : {96, 512, 1024}) {
    const Tensor a = rand({size, size});
    const Index repeats = 1 + 200'000'000 / (size * size * size);
    const double milliseconds = median_milliseconds(
        [&] {
          run_tasks(get_num_threads(), [&](Index) {
            for (Index i = 0; i < repeats; ++i) matmul(a, a);
          });
        },
        0.3);
    const auto operations =
        static_cast<double>(2 * size * size * size * repeats * get_num_threads());
    best = std::max(best, operations / milliseconds / 1e6);
  }
  return best;
}

void run(std::vector<std::string> arguments) {
  if (std::erase(arguments, "--gemm-peak") > 0) return fmt::print("{:.1f}\n", gemm_peak());
  const bool by_hand = std::erase(arguments, "--loop") > 0;
  if (arguments.empty() || arguments[0].starts_with("-")) throw Error(usage);
  std::ifstream file(arguments[0]);
  if (!file) throw Error("cannot read " + arguments[0]);
  const json workloads = json::parse(file);

  const std::vector<std::string> names(arguments.begin() + 1, arguments.end());
  for (const std::string& name : names) {
    const auto is_named = [&](const json& workload) { return workload.at("name") == name; };
    if (std::none_of(workloads.begin(), workloads.end(), is_named)) {
      throw Error(fmt::format("{} has no workload called {}", arguments[0], name));
    }
  }
  for (const json& workload : workloads) {
    const std::string name = workload.at("name");
    if (!names.empty() && std::find(names.begin(), names.end(), name) == names.end()) continue;
    fmt::print("{} {:.3f}\n", name, time_step(workload, by_hand));
    std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
