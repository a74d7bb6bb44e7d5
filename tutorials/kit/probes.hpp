// Two ways in which lessons 15 to 22 look at a trained model: where its decoder attends, and which
// lengths it can reverse.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "autograd/inspect/recorder.hpp"
#include "transformer/transformer.hpp"
#include "tutorials/kit/lesson.hpp"

namespace lesson {

// The weights [queries, keys] of the last decoder layer's "self_attention" or "cross_attention",
// under teacher forcing. They are averaged over the heads, and over examples of one length.
inline gradus::Tensor weights_of(const std::string& which, const gradus::SequenceModel& model,
                                 const std::vector<gradus::Example>& examples) {
  const gradus::NoGrad no_grad;
  const gradus::Recorder recorder({"*" + which + ".weights"});
  const gradus::Batch batch = make_batch(examples);
  model(batch.source, batch.target);
  return mean(recorder[recorder.names().back()], {0, 1});
}

// 100 held-out examples of reversal.
inline std::vector<gradus::Example> reversals_of(gradus::Index length) {
  return gradus::ToyTask{gradus::Toy::reverse, length, length}.held_out(100);
}

// Draws the percentage of those that the model gets right, at each length, and returns it.
inline std::map<int, double> draw_by_length(const gradus::SequenceModel& model,
                                            const std::vector<int>& lengths) {
  std::map<int, double> by_length;
  std::vector<std::string> labels;
  std::vector<double> bars;
  for (const int length : lengths) {
    by_length[length] = std::round(100 * exact_match(model, reversals_of(length)));
    labels.push_back(fmt::format("{} digits", length));
    bars.push_back(by_length[length]);
  }
  draw(gradus::bar_chart(labels, bars, {.title = "% reversed without a mistake", .high = 100}));
  return by_length;
}

}  // namespace lesson
