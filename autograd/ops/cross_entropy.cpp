#include "autograd/ops/cross_entropy.hpp"

#include <algorithm>

#include "autograd/checks.hpp"
#include "autograd/create.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {

// The gradient of each row's logits is its softmax minus its target, over the number of labels.
Tensor cross_entropy(const Tensor& logits, const Tensor& labels, CrossEntropyOptions options,
                     Caller) {
  check_numbers("cross_entropy", logits);
  check_defined("cross_entropy", labels);
  const int last = check_axis("cross_entropy", logits, -1);
  if (labels.shape() != logits.shape().axes(0, last)) {
    fail("cross_entropy",
         fmt::format("logits {} need labels {}, but got {}", logits.shape(),
                     logits.shape().axes(0, last), labels.shape()),
         "the classes go on the last axis, and a label is one id, not a one-hot row");
  }
  const Index classes = logits.shape()[last];
  check_ids("cross_entropy", labels, classes, options.ignore_index);
  const double smoothing = options.label_smoothing;
  if (!(smoothing >= 0 && smoothing <= 1)) {
    fail("cross_entropy", fmt::format("label_smoothing must be from 0 to 1, not {}", smoothing));
  }

  std::vector<int> ids = labels.ids();
  std::replace(ids.begin(), ids.end(), options.ignore_index, -1);
  const auto counted = std::count_if(ids.begin(), ids.end(), [](int id) { return id >= 0; });
  const auto count = static_cast<double>(std::max<Index>(counted, 1));
  const Array row_labels = token_ids(ids, {labels.numel()}).array();
  const Array rows =
      kernels::contiguous(kernels::reshape(logits.array(), {labels.numel(), classes}));

  const kernels::RowLosses each = kernels::cross_entropy(rows, row_labels, smoothing);
  const double total = kernels::first(kernels::sum(each.losses, {1}));
  const auto rule = [=, shape = logits.shape()](const Tensor& grad) {
    first_order_only("write it out as -mean(gather(log_softmax(logits), -1, labels))");
    const Array grad_of_rows = kernels::cross_entropy_backward(
        rows, row_labels, smoothing, each.statistics, grad.item() / count);
    return Tensor(kernels::reshape(grad_of_rows, shape));
  };
  return record("cross_entropy", full({}, total / count, logits.dtype()).array(), {logits, rule},
                labels);
}

}  // namespace gradus
