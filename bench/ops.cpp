// gradus-bench-ops: times each op alone, and with its backward pass, on small and large square
// inputs in three layouts. Prints "op layout size pass milliseconds"; ops.py does the same work in
// PyTorch and compares. Arguments, if any, choose the ops.
#include <map>

#include "autograd/autograd.hpp"
#include "bench/timing.hpp"

using namespace gradus;

namespace {

struct Inputs {
  Tensor x, y;    // [size, size] and positive; y is a row in the broadcast layout
  Tensor row;     // [size]
  Tensor labels;  // [size]
  Tensor index;   // [size, size]
};
using Op = Tensor (*)(const Inputs&);

const std::map<std::string, Op> binary = {
    {"add", [](const Inputs& in) { return in.x + in.y; }},
    {"subtract", [](const Inputs& in) { return in.x - in.y; }},
    {"multiply", [](const Inputs& in) { return in.x * in.y; }},
    {"divide", [](const Inputs& in) { return in.x / in.y; }},
    {"less", [](const Inputs& in) { return in.x < in.y; }},
    {"where", [](const Inputs& in) { return where(in.x < in.y, in.x, in.y); }},
};

const std::map<std::string, Op> others = {
    {"negate", [](const Inputs& in) { return -in.x; }},
    {"square", [](const Inputs& in) { return pow(in.x, 2); }},
    {"pow", [](const Inputs& in) { return pow(in.x, 1.7); }},
    {"exp", [](const Inputs& in) { return exp(in.x); }},
    {"log", [](const Inputs& in) { return log(in.x); }},
    {"sqrt", [](const Inputs& in) { return sqrt(in.x); }},
    {"sin", [](const Inputs& in) { return sin(in.x); }},
    {"cos", [](const Inputs& in) { return cos(in.x); }},
    {"abs", [](const Inputs& in) { return abs(in.x); }},
    {"clamp", [](const Inputs& in) { return clamp(in.x, 0.7, 1.2); }},
    {"tanh", [](const Inputs& in) { return tanh(in.x); }},
    {"sigmoid", [](const Inputs& in) { return sigmoid(in.x); }},
    {"relu", [](const Inputs& in) { return relu(in.x); }},
    {"gelu", [](const Inputs& in) { return gelu(in.x); }},
    {"gelu_tanh", [](const Inputs& in) { return gelu_tanh(in.x); }},
    {"sum", [](const Inputs& in) { return sum(in.x); }},
    {"sum_0", [](const Inputs& in) { return sum(in.x, 0); }},
    {"sum_1", [](const Inputs& in) { return sum(in.x, 1); }},
    {"mean_0", [](const Inputs& in) { return mean(in.x, 0); }},
    {"mean_1", [](const Inputs& in) { return mean(in.x, 1); }},
    {"variance_0", [](const Inputs& in) { return variance(in.x, 0); }},
    {"variance_1", [](const Inputs& in) { return variance(in.x, 1); }},
    {"max_0", [](const Inputs& in) { return max(in.x, 0); }},
    {"max_1", [](const Inputs& in) { return max(in.x, 1); }},
    {"min_1", [](const Inputs& in) { return min(in.x, 1); }},
    {"argmax_0", [](const Inputs& in) { return argmax(in.x, 0); }},
    {"argmax_1", [](const Inputs& in) { return argmax(in.x, 1); }},
    {"matmul", [](const Inputs& in) { return matmul(in.x, in.y); }},
    {"linear", [](const Inputs& in) { return linear(in.x, in.y, in.row); }},
    {"clone", [](const Inputs& in) { return clone(in.x); }},
    {"concatenate", [](const Inputs& in) { return concatenate({in.x, in.y}, 1); }},
    {"stack", [](const Inputs& in) { return stack({in.x, in.y}); }},
    {"slice", [](const Inputs& in) { return slice(in.x, 1, 3, 20); }},
    {"gather", [](const Inputs& in) { return gather(in.x, 1, in.index); }},
    {"embedding", [](const Inputs& in) { return embedding(in.x, in.labels); }},
    {"softmax_0", [](const Inputs& in) { return softmax(in.x, 0); }},
    {"softmax_1", [](const Inputs& in) { return softmax(in.x, 1); }},
    {"log_softmax", [](const Inputs& in) { return log_softmax(in.x); }},
    {"layer_norm", [](const Inputs& in) { return layer_norm(in.x, in.row, in.row); }},
    {"dropout", [](const Inputs& in) { return dropout(in.x, 0.1); }},
    {"cross_entropy", [](const Inputs& in) { return cross_entropy(in.x, in.labels); }},
};

void time_case(const std::string& name, Op op, const std::string& layout, Index size) {
  const Shape square{size, size};
  const Tensor x = (rand(square) + 0.5).requires_grad();
  const Tensor y = (rand(layout == "broadcast" ? Shape{size} : square) + 0.5).requires_grad();
  const Inputs given{x, y, rand({size}).requires_grad(), randint(size, {size}),
                     randint(size, square)};
  const auto forward = [&] {
    Inputs in = given;
    if (layout == "transposed") in.x = transpose(x);
    return op(in);
  };
  const auto report = [&](const char* pass, const std::function<void()>& work) {
    fmt::print("{} {} {} {} {:.5f}\n", name, layout, size, pass, median_milliseconds(work, 0.01));
  };
  report("forward", [&] {
    const NoGrad no_grad;
    forward();
  });

  const Tensor sample = forward();
  if (!sample.needs_grad()) return;
  const Tensor upstream = rand(sample.shape());
  report("both", [&] {
    for (const Tensor& input : {x, y, given.row}) input.zero_grad();
    record("loss", zeros({}).array(), {forward(), [&](const Tensor&) { return upstream; }})
        .backward();
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> chosen(argv + 1, argv + argc);
  for (const auto* table : {&binary, &others}) {
    for (const auto& [name, op] : *table) {
      if (!chosen.empty() && std::find(chosen.begin(), chosen.end(), name) == chosen.end())
        continue;
      for (const Index size : {30, 1000}) {
        time_case(name, op, "contiguous", size);
        time_case(name, op, "transposed", size);
        if (table == &binary) time_case(name, op, "broadcast", size);
      }
    }
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
