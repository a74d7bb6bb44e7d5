// Cross-entropy, the loss for choosing among classes: −log of the probability that softmax gives to
// the right one, averaged over the labels. kernels/cross_entropy.cpp has the loops.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

constexpr int ignored_label = -100;  // put this where there is nothing to learn, such as padding

struct CrossEntropyOptions {
  double label_smoothing = 0;  // the part of the target that is spread evenly over all classes
  int ignore_index = ignored_label;
};

// logits [..., classes] and labels [...] give one number; 0 if every label is ignored.
Tensor cross_entropy(const Tensor& logits, const Tensor& labels, CrossEntropyOptions options = {},
                     Caller = {});

}  // namespace gradus
