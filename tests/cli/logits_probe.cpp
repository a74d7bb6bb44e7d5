// For same_logits.py: saves models with every kind of setting into the folders DIR/0, DIR/1, ...,
// each with some inputs and its logits for them.
#include "cli/folder/model_folder.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const Tensor source = pad({{3, 4, 5, 6, 12}, {9, 7}});
  const Tensor target = pad({{1, 8, 8}, {1, 3, 4, 11}});
  for (int i = 0; i < 8; ++i) {
    const Transformer model({.vocabulary = toy_vocabulary,
                             .d_model = i < 4 ? 8 : 9,
                             .heads = i < 4 ? 2 : 3,
                             .encoder_layers = 2,
                             .decoder_layers = 1 + i % 3,
                             .dropout = 0.1,
                             .pre_norm = (i & 1) != 0,
                             .final_norm = (i & 2) != 0,
                             .tie_weights = (i & 4) != 0,
                             .activation = static_cast<Activation>(i % 3),
                             .norm_epsilon = i == 0 ? 0.1 : 1e-5});
    const Evaluating evaluating(model);
    for (const Tensor& weight :
         model.parameters()) {  // no bias of 0 or gain of 1, to hide a mix-up
      weight.assign(weight + 0.2 * randn(weight.shape()));
    }
    const std::string folder = fmt::format("{}/{}", argv[1], i);
    save_model(model, {.task = "copy", .config = model.config}, folder);
    save_tensors({{"source", source}, {"target", target}, {"logits", model(source, target)}},
                 folder + "/expected.safetensors");
  }
}
