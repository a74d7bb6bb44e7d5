// Kernels: the loops that do the arithmetic. They take arrays of any layout, know nothing of
// gradients, and trust the op that calls them to have checked the shapes. Where float32 meets
// float64, they compute in float64. elementwise.cpp is the easiest to read first.
#pragma once

#include <cstdint>

#include "autograd/array.hpp"

namespace gradus::kernels {

// Calls body(T()) with T the C++ type of `dtype`.
template <class Body>
auto with_float_type(DType dtype, Body body) {
  if (dtype == float32) return body(float());
  return body(double());
}
template <class Body>
auto with_type(DType dtype, Body body) {
  if (dtype == int32) return body(std::int32_t());
  return with_float_type(dtype, body);
}

constexpr DType wider(DType a, DType b) { return a == float64 || b == float64 ? float64 : float32; }

// copy.cpp
void copy(const Array& from, const Array& into);  // broadcasts and converts as needed
void fill(const Array& array, double value);
double first(const Array& array);
Array clone(const Array& x);                        // always a contiguous copy
Array contiguous(const Array& x);                   // a copy only if needed
Array to(const Array& x, DType dtype);              // likewise
Array reshape(const Array& x, const Shape& shape);  // likewise

// For use inside a kernel, while x exists. A borrowed array does not keep x's memory alive, so
// threads that share a weight do not queue to count its owners.
Array borrowed(const Array& x);
Array packed(const Array& x, DType dtype);  // contiguous: x borrowed, or else a copy
inline Array packed(const Array& x) { return packed(x, x.dtype); }

// elementwise.cpp; inputs broadcast
Array add(const Array& x, const Array& y);
Array subtract(const Array& x, const Array& y);
Array multiply(const Array& x, const Array& y);
Array divide(const Array& x, const Array& y);
Array negate(const Array& x);
void add_to(const Array& total, const Array& x);
Array less(const Array& x, const Array& y);  // comparisons give 1 or 0
Array less_equal(const Array& x, const Array& y);
Array equal(const Array& x, const Array& y);
Array not_equal(const Array& x, const Array& y);
Array where(const Array& condition, const Array& x, const Array& y);

// functions.cpp
Array pow(const Array& x, double exponent);
Array exp(const Array& x);
Array log(const Array& x);
Array sqrt(const Array& x);
Array sin(const Array& x);
Array cos(const Array& x);
Array abs(const Array& x);
Array clamp(const Array& x, double low, double high);
Array tanh(const Array& x);
Array sigmoid(const Array& x);
Array gelu(const Array& x);
Array gelu_backward(const Array& grad, const Array& x);
Array gelu_tanh(const Array& x);
Array gelu_tanh_backward(const Array& grad, const Array& x);
constexpr double gelu_tanh_linear = 1.5957691216057308;  // 2·√(2/π)
constexpr double gelu_tanh_cubic = 0.044715 * gelu_tanh_linear;

// reduce.cpp; `kept` is x's shape with a 1 for each axis to reduce, and is the result's shape
Array sum(const Array& x, const Shape& kept);
Array max(const Array& x, const Shape& kept);
Array min(const Array& x, const Shape& kept);
Array argmax(const Array& x);  // along the last axis, which is dropped

// matmul.cpp: [..., rows, inner] by [..., inner, columns], plus a [columns] bias if one is given
Array matmul(const Array& a, const Array& b, const Array* bias = nullptr);

// indexing.cpp
Index first_bad_id(const Array& ids, Index limit, Index excused);  // -1 if there is none
Array take_rows(const Array& table, const Array& ids);
Array add_rows(const Array& rows, const Array& ids, const Shape& table_shape);
Array gather(const Array& x, int axis, const Array& index);
Array scatter_add(const Array& values, int axis, const Array& index, const Shape& shape);

// softmax.cpp; along the last axis
Array softmax(const Array& x);
Array softmax_backward(const Array& grad, const Array& y);
Array log_softmax(const Array& x);

// cross_entropy.cpp: contiguous logits [rows, classes] and labels [rows]; a negative label is
// ignored
struct RowLosses {
  Array losses;      // [rows]
  Array statistics;  // [rows, 2], for the backward kernel
};
RowLosses cross_entropy(const Array& logits, const Array& labels, double smoothing);
Array cross_entropy_backward(const Array& logits, const Array& labels, double smoothing,
                             const Array& statistics, double scale);

// layer_norm.cpp; along the last axis
struct Normalized {
  Array output;
  Array statistics;  // [rows, 2], for the backward kernel
};
struct NormGradients {
  Array x, gain, bias;
};
Normalized layer_norm(const Array& x, const Array& gain, const Array& bias, double epsilon);
NormGradients layer_norm_backward(const Array& grad, const Array& x, const Array& gain,
                                  const Array& statistics);

// attention.cpp; all [batch, heads, length, width]
struct AttentionInputs {
  Array query, key, value;
  Array allowed;  // 1s and 0s that broadcast against the scores; no storage if all are allowed
  bool causal;
};
struct Attended {
  Array output;
  Array statistics;  // [batch, heads, queries, 2], for the backward kernel
};
struct AttentionGradients {
  Array query, key, value;
};
Attended attention(const AttentionInputs& in);
AttentionGradients attention_backward(const Array& grad, const AttentionInputs& in,
                                      const Attended& result);

// dropout.cpp; the fate of the nth element depends only on `key` and on first + n
Array dropout(const Array& x, double rate, std::uint64_t key, Index first);

// adam.cpp; changes the weight and both moments in place
struct AdamStep {
  double learning_rate, beta1, beta2, epsilon, weight_decay;
  double count;  // 1 on the first step
};
void adam(const Array& weight, const Array& grad, const Array& mean, const Array& mean_square,
          const AdamStep& step);
double sum_of_squares(const Array& x);

}  // namespace gradus::kernels
