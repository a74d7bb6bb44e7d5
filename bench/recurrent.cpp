// Times an LSTM or a GRU, and prints the milliseconds for the forward pass alone and for both
// passes. recurrent.py runs it beside PyTorch.
#include "nn/recurrent.hpp"

#include <string>

#include "bench/timing.hpp"

using namespace gradus;

int main(int count, char** words) try {
  if (count != 7) throw Error("usage: lstm|gru BATCH LENGTH WIDTH LAYERS DIRECTIONS");
  const auto number = [&](int i) -> Index { return std::stoi(words[i]); };
  const RecurrentCell cell =
      std::string(words[1]) == "lstm" ? RecurrentCell::lstm : RecurrentCell::gru;
  const Recurrent layer(cell, number(4), number(4),
                        {.layers = number(5), .bidirectional = number(6) == 2});
  const Tensor x = randn({number(2), number(3), number(4)}).requires_grad();

  const auto forward = [&] {
    const NoGrad no_grad;
    layer(x);
  };
  const auto both = [&] {
    layer.zero_grad();
    x.zero_grad();
    sum(layer(x).outputs).backward();
  };
  const double forward_time = median_milliseconds(forward, 0.1);
  fmt::print("{} {}\n", forward_time, median_milliseconds(both, 0.1));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
