// After lesson 7: Cross-entropy, the loss for choices.
//
// logits are [..., classes] and labels are [...]. Return one number: the mean over all the labels
// of −log(the probability that softmax gives to the label). A very wrong answer must cost much,
// but not infinitely much. Do without the library's softmax() and log_softmax().
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_cross_entropy(const Tensor& logits, const Tensor& labels) {
  const Tensor is_label = one_hot(labels, logits.size(-1));  // [..., classes]: 1 at the label
  return todo();
}
