// Times greedy decoding or beam search on a random transformer; decoding.py runs it beside PyTorch.
// It saves the weights, the sources and its answers, so that PyTorch can be seen to do the same
// work.
#include <cmath>
#include <string>

#include "bench/timing.hpp"
#include "transformer/transformer.hpp"

using namespace gradus;

int main(int count, char** words) try {
  if (count != 10) {
    throw Error("usage: OUT VOCABULARY D_MODEL HEADS D_FF LAYERS LENGTH SENTENCES BEAMS");
  }
  const auto number = [&](int i) -> Index { return std::stoi(words[i]); };
  const Transformer model({.vocabulary = number(2),
                           .d_model = number(3),
                           .heads = number(4),
                           .d_ff = number(5),
                           .encoder_layers = number(6),
                           .decoder_layers = number(6),
                           .pre_norm = true});
  const Index length = number(7);
  const Index beams = number(9);
  std::vector<Tokens> sources(number(8), Tokens(length));
  Random random(0);
  for (Tokens& source : sources) {
    for (int& id : source)
      id = first_symbol + static_cast<int>(random.integer(number(2) - first_symbol));
  }
  // No answer ends early, so both sides take the same number of steps.
  for (const int token : {padding_token, start_token, end_token})
    model.output.bias.set({token}, -1e4);

  std::vector<Tokens> answers;
  const auto decode = [&] {
    const DecodingOptions options{.max_tokens = length};
    answers.clear();
    if (beams == 1) {
      answers = greedy_decode(model, sources, options);
      return;
    }
    for (const Hypothesis& best : beam_search(model, sources, {.beams = beams}, options)) {
      answers.push_back(best.tokens);
    }
  };
  const double milliseconds = median_milliseconds(decode, 0.3);

  NamedTensors saved = model.named_parameters();
  saved.insert(saved.end(), {{"sources", pad(sources)}, {"answers", pad(answers)}});
  save_tensors(saved, words[1]);
  fmt::print("{}\n", milliseconds);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
