// After lesson 7: A softmax that cannot overflow.
//
// Turn each row of scores, along the last axis, into exp(score) / Σ exp(score). It must work for
// scores near 1000 too. Use exp(), sum() and max(); these have rules, so you need write none.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

Tensor my_softmax(const Tensor& scores) { return todo(); }
