// After lesson 8: A layer of your own.
//
// It computes x·weight + bias, from [..., in] to [..., out]. Start the weights at random, of a size
// that keeps the outputs about as large as the inputs however wide the layer is, and the bias at 0.
#include "tutorials/exercises/kit/exercise.hpp"

using namespace gradus;
using namespace exercise;

// Yours, in the last exercise. Until then the check lends you the library's.
Tensor my_matmul(const Tensor& a, const Tensor& b);

struct MyLinear : Module {
  MyLinear(Index in, Index out) {
    weight = todo();
    bias = todo();
  }

  Tensor operator()(const Tensor& x) const { return todo(); }

  Members members() const override { return todo(); }

  Tensor weight;  // [in, out]
  Tensor bias;    // [out]
};
