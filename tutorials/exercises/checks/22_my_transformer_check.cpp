#include "../22_my_transformer.cpp"

void check_wiring() {
  const MyTransformer model;
  const Batch batch = make_batch({reversal.example(parse_digits("3 7 4"))});
  const OpsUsed ops;
  const Tensor logits = model(batch.source, batch.target);
  ops.expect_none_of({"softmax", "layer_norm", "linear", "relu"});
  ops.expect_all_of({"my_embedding", "my_matmul", "my_relu"});

  cross_entropy(logits, batch.labels).backward();
  for (const auto& [name, parameter] : model.named_parameters()) {
    if (!parameter.has_grad()) reject("Every part is used.", name + " has no effect on the loss.");
  }
  const Tensor twice = model.embed(token_ids({{5, 5}}));
  expect(max(abs(select(twice, 1, 0) - select(twice, 1, 1))).item() > 0.1,
         "The same digit gets different vectors at different positions.",
         "Without positions, attention cannot tell which digit came last.");
  expect_same_in_training_and_use(model);

  const Tensor x = randn({1, 2, d_model});
  const MyLayer silent;
  silent.self_attention.to_output.weight.assign(tensor(0));
  silent.narrow.weight.assign(tensor(0));
  expect(max(abs(silent.think(silent.attend(x, Mask::all())) - x)).item() < 1e-5,
         "Sublayers that have nothing to add leave x as it is.",
         "A residual is missing: a sublayer's result is added to its input, as it was before the "
         "norm.");
}

void check_step() {
  const MyTransformer model;
  const Batch batch = reversal.training(4)(0);
  std::vector<AdamMemory> memories(model.parameters().size());
  const OpsUsed ops;
  for (int step = 0; step < 2; ++step) my_training_step(model, batch, memories, 0);
  ops.expect_none_of({"cross_entropy"});
  expect(std::ranges::all_of(memories, [](const AdamMemory& memory) { return memory.steps == 2; }),
         "Each step calls my_adam() once for every parameter, with that parameter's memory.");
  const Tensor loss = cross_entropy(model(batch.source, batch.target), batch.labels);
  const Tensor grad = slice(gradients(loss, {model.output.bias})[0], 0, 0, 4);  // a few will do
  expect_equal(slice(memories.back().mean, 0, 0, 4) / (1 - 0.9 * 0.9), grad,
               "Two steps at rate 0 on one batch give Adam the same gradient twice.",
               {{grad * 0.29 / 0.19, "The second was twice as large: backward() adds to grad()."}});
}

int main() {
  check_wiring();
  check_step();

  const Index steps = 400;
  const MyTransformer model;
  const Task task = reversal.training(32, lesson::seed());
  const Schedule rate = linear_schedule(0.01, steps / 10, steps);
  std::vector<AdamMemory> memories(model.parameters().size());
  std::vector<double> losses(steps);
  for (Index step = 0; step < steps; ++step)
    losses[step] = my_training_step(model, task(step), memories, rate(step));
  show_training(model, losses);
  expect_to_reverse(model);
  return solved("You have written a transformer, its loss and its optimizer, and it learns.");
}
