#include "transformer/training/shares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "autograd/autograd.hpp"
#include "autograd/backward_step.hpp"
#include "autograd/kernels/kernels.hpp"
#include "nn/for_each_parameter.hpp"

namespace gradus {
namespace {

Index count_shares(const Batch& batch, Index wanted) {
  // Each share makes a whole set of gradients, which for a handful of tokens is not worth it.
  constexpr Index least_tokens = 48;
  if (context.observer != nullptr) return 1;  // whoever is watching sees the whole batch
  if (wanted == 0) wanted = std::min<Index>(get_num_threads(), batch.target.numel() / least_tokens);
  return std::clamp<Index>(wanted, 1, batch.size());
}

}  // namespace

BackwardPass backward_in_shares(const Batch& batch,
                                const std::function<Tensor(const Batch&)>& loss_of,
                                const std::vector<Tensor>& parameters, Index shares, Random noise) {
  shares = count_shares(batch, shares);
  std::vector<Tensor> trained;
  std::copy_if(parameters.begin(), parameters.end(), std::back_inserter(trained),
               [](const Tensor& parameter) { return parameter.needs_grad(); });
  const auto all_labels = static_cast<double>(std::max<Index>(batch.counted_labels(), 1));

  std::vector<double> losses(shares);
  std::vector<std::vector<Tensor>> grads(shares);
  const auto run_share = [&](Index share) {
    const Index first = batch.size() * share / shares;
    const Temporarily seeded(context.random, noise.fork(share));
    const Temporarily same_keys(context.dropout_keys, noise);
    context.first_example = first;

    // A share's mean counts by how many of the labels are its own.
    const Batch part = batch.rows(first, batch.size() * (share + 1) / shares);
    const Tensor loss = loss_of(part) * (static_cast<double>(part.counted_labels()) / all_labels);
    losses[share] = loss.item();
    grads[share] = gradients(loss, trained);
  };
  try {
    run_tasks_in_context(shares, run_share);
  } catch (const Error&) {
    // Its shapes and positions are those of a share. Fail again, on the batch that you know.
    if (shares > 1) backward_in_shares(batch, loss_of, parameters, 1, noise);
    throw;
  }

  std::vector<double> squares(trained.size());
  for_each_parameter(trained, [&](std::size_t i) {
    Tensor total;
    for (std::vector<Tensor>& share : grads)
      total = accumulate(std::move(total), std::move(share[i]));
    trained[i].set_grad(total);
    squares[i] = kernels::sum_of_squares(total.array());  // while it is in the cache
  });
  return {std::accumulate(losses.begin(), losses.end(), 0.0),
          std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0))};
}

}  // namespace gradus
