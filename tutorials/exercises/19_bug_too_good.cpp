// After lesson 15: Find the bug. The training loss is low, and the answers are wrong.
//
// This model is learning to reverse digits.
//
//   ./run debug bug_too_good
//   break gradus::attention, and continue. It stops for the encoder, then twice for the decoder.
//   `next` until there are weights, and `heatmap weights[0, 0]`.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

struct Reverser : SequenceModel {
  explicit Reverser(const ModelConfig& config)
      : embedding(config), encoder(config), decoder(config), output(config) {}

  Tensor forward(const Tensor& source, const Tensor& target) const override {
    const Mask source_mask = Mask::padding(source);
    const Mask target_mask = Mask::padding(target);
    const Tensor memory = encoder(embedding(source), source_mask);
    const Tensor hidden = decoder(embedding(target), target_mask, memory, source_mask);
    return output(hidden);
  }

  Members members() const override {
    return {
        {"embedding", embedding}, {"encoder", encoder}, {"decoder", decoder}, {"output", output}};
  }

  InputEmbedding embedding;
  Encoder encoder;
  Decoder decoder;
  OutputLayer output;
};
