// The program that test_debuggers.py stops, steps through and prints.
#include <utility>

#include "transformer/transformer.hpp"

using namespace gradus;

void pause_here() {}

void printing() {
  const Tensor matrix = tensor({{1, 2, 3}, {4, 5, 6}}).requires_grad().named("m");
  const Tensor turned = transpose(matrix);
  const Tensor gaps = slice(matrix, 1, 0, 3, 2);
  const Tensor repeated = expand(tensor({{0.5}, {-1.5}}, float64), {2, 2});
  const Tensor plain = matmul(ones({1, 2}), ones({2, 2}));
  const Tensor ids = token_ids({{3, 12, 0}});
  const Tensor empty = zeros({0, 3});
  const Tensor huge = clone(expand(reshape(arange(10'000), {10, 1, 1000}), {10, 1000, 1000}));
  const Tensor loss = sum(turned * turned);
  loss.backward({.retain_graph = true});
  const Mask mask = Mask::causal(3) & Mask::padding(ids);
  [[maybe_unused]] const Shape shape = {2, 3, 4};
  const Linear layer(2, 3);
  const Transformer model({.vocabulary = 5, .d_model = 4, .pre_norm = true, .tie_weights = true});
  const SequenceModel& any_model = model;
  Tensor moved = ones({2});
  const Tensor taken = std::move(moved);
  pause_here();
  const Tensor later = ones({any_model.parameter_count()});
}

Tensor product(const Tensor& a, const Tensor& b) {
  const Tensor result = a * b;
  return result;
}

Tensor one_line(const Tensor& x) { return x * 10; }

void forward_and_backward() {
  const Tensor a = tensor({2, 3}).requires_grad().named("a");
  const Tensor b = tensor({5, 7}).requires_grad().named("b");
  sum(product(a, b) * 10).backward();
  one_line(b);
}

Tensor run_model(const Transformer& model, const Batch& batch) {
  return model(batch.source, batch.target);
}

void one_step() {
  const Transformer model({.vocabulary = 8, .d_model = 4, .heads = 2});
  const Batch batch = make_batch({{{3, 4, 5}, {5, 4}}});
  const Tensor logits = run_model(model, batch);
  cross_entropy(logits, batch.labels).backward();
}

void go_wrong() {
  const Tensor x = tensor({4, 0}).requires_grad();
  const Tensor roots = sqrt(x);
  sum(roots).backward();
  matmul(ones({2, 3}), ones({2, 3}));
}

int main() {
  forward_and_backward();
  one_step();
  printing();
  go_wrong();
}
