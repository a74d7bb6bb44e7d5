// Attention for a block of queries at a time, so that the scores stay in the cache and are never
// all stored. Keys that a causal mask hides from a whole block are skipped.
// Kept for backward: each query's shift and Σ exp, from which it works the weights out again.
#include <algorithm>
#include <numeric>
#include <vector>

#include "autograd/kernels/matrices.hpp"
#include "autograd/kernels/rows.hpp"

namespace gradus::kernels {
namespace {

constexpr Index block_size = 48;  // queries
constexpr Index span_size = 512;  // keys

// A matrix in memory of its own. Rows a power of two apart would fight over lines of the cache.
template <class T>
struct Scratch : Matrix<T> {
  Scratch(Index rows, Index columns)
      : Scratch(rows, columns, columns > 64 ? (columns + 15) / 32 * 32 + 16 : columns) {}
  explicit Scratch(const Matrix<T>& original) : Scratch(original.rows, original.columns) {
    copy_matrix<T>(original, *this);
  }

 private:
  Scratch(Index rows, Index columns, Index stride) : storage_(rows * stride * Index{sizeof(T)}) {
    static_cast<Matrix<T>&>(*this) = {static_cast<T*>(storage_.bytes), rows, columns, stride, 1};
  }
  Storage storage_;
};

// One head of one example.
template <class T>
struct Head {
  Head(const AttentionInputs& in, const Shape& batch, Index nth)
      : query(Matrices<T>(in.query, batch, nth).next()),
        key(Matrices<T>(in.key, batch, nth).next()),
        value(Matrices<T>(in.value, batch, nth).next()),
        key_transposed(key.transposed()),
        space(block_size, key.rows),
        scale(1 / std::sqrt(static_cast<T>(key.columns))),
        causal(in.causal) {
    if (in.allowed.storage) allowed = Matrices<T>(in.allowed, batch, nth).next();
  }

  // The masked scores of the queries from `first` up to `last`, for those keys of the span from
  // `begin` that any of them sees. Both passes get them from here, so they get the same bits.
  Matrix<T> scores(Index first, Index last, Index begin) const {
    const Index end = std::min(key.rows, begin + span_size);
    const Index earlier_keys = key.rows - query.rows - begin;
    const Index visible =
        causal ? std::clamp<Index>(earlier_keys + last, 0, end - begin) : end - begin;
    const Matrix<T> block = space.some_rows(0, last - first).some_columns(begin, begin + visible);
    gemm(query.some_rows(first, last), key_transposed.some_columns(begin, begin + visible), block,
         {.scale = scale});
    for (Index q = first; q < last; ++q) {
      T* const row = block.row(q - first);
      const Index future = std::clamp<Index>(earlier_keys + q + 1, 0, visible);
      if (causal) std::fill(row + future, row + visible, -infinity<T>);
      if (allowed.data == nullptr) continue;
      const T* const mask = allowed.some_columns(begin, end).row(q);
      for (Index i = 0; i < visible; i += lanes<T>) {
        const Pack<T> may = load_or_repeat(mask, allowed.column_stride == 0, i, visible - i);
        store(row + i, visible - i, choose(may == 0, -infinity<T>, load(row + i, visible - i)));
      }
    }
    return block;
  }

  Matrix<T> query;
  Scratch<T> key, value, key_transposed, space;
  Matrix<T> allowed = {};
  T scale;
  bool causal;
};

// When the heads do not divide evenly among the threads, each is cut into parts. A part takes every
// `of`th block, so that under a causal mask all get some long ones and some short ones.
struct Part {
  Index index, of;
};

Index parts_per_head(const AttentionInputs& in) {
  const Shape& shape = in.query.shape();
  const Index threads = threads_for(in.query.shape().count() * in.key.shape()[2]);
  return std::min(threads / std::gcd(threads, shape[0] * shape[1]),
                  1 + shape[2] / (8 * block_size));
}

// Softmax's division is put off until after the product with the values, whose rows are short.
template <class T>
void forward(const Head<T>& head, Part part, const Matrix<T>& output, const Matrix<T>& statistics) {
  for (Index first = part.index * block_size; first < output.rows; first += part.of * block_size) {
    const Index last = std::min(output.rows, first + block_size);
    Index visible = 0;
    for (Index begin = 0; begin < head.key.rows && visible == begin; begin += span_size) {
      visible += head.scores(first, last, begin).columns;
    }
    const Matrix<T> block = head.space.some_rows(0, last - first).some_columns(0, visible);
    for (Index q = first; q < last; ++q) {
      T* const row = block.row(q - first);
      const T shift = statistics.row(q)[0] = shift_of(row, visible);
      statistics.row(q)[1] = sum_of_exps(row, visible, shift, row);
    }
    gemm(block, head.value.some_rows(0, visible), output.some_rows(first, last));
    for (Index q = first; q < last; ++q) {
      divide_row(output.row(q), output.columns, statistics.row(q)[1], output.row(q));
    }
  }
}

template <class T>
struct HeadGradients {
  Matrix<T> output, query, key, value;
};

// The rules of matmul and softmax, in reverse order, for one span of keys at a time.
template <class T>
void backward(const Head<T>& head, Part part, const Matrix<T>& output, const Matrix<T>& statistics,
              const HeadGradients<T>& grads) {
  // Every use of a weight is a product with d_output, so that takes softmax's division instead.
  // And softmax's rule needs Σ dy·y over all the keys, which equals Σ d_output·output.
  const Scratch<T> divided(grads.output);
  const Scratch<T> averages(output.rows, 1);
  for (Index q = 0; q < output.rows; ++q) {
    divide_row(divided.row(q), output.columns, statistics.row(q)[1], divided.row(q));
    averages.data[q] = dot(divided.row(q), output.row(q), output.columns);
  }
  const Scratch<T> space(block_size, span_size);

  for (Index begin = 0; begin < head.key.rows; begin += span_size) {
    const Index end = std::min(head.key.rows, begin + span_size);
    const Scratch<T> value_transposed(head.value.some_rows(begin, end).transposed());
    const Scratch<T> dk(end - begin, head.key.columns);
    const Scratch<T> dv(end - begin, head.value.columns);
    std::fill(dk.data, dk.row(dk.rows), T(0));
    std::fill(dv.data, dv.row(dv.rows), T(0));

    for (Index first = part.index * block_size; first < output.rows;
         first += part.of * block_size) {
      const Index last = std::min(output.rows, first + block_size);
      const Matrix<T> weights = head.scores(first, last, begin);
      const Index visible = weights.columns;
      if (visible == 0) continue;
      for (Index i = 0; i < weights.rows; ++i) {
        sum_of_exps(weights.row(i), visible, statistics.row(first + i)[0], weights.row(i));
      }
      const Matrix<T> d_output = divided.some_rows(first, last);
      const Matrix<T> d_scores = space.some_rows(0, last - first).some_columns(0, visible);

      gemm(weights.transposed(), d_output, dv.some_rows(0, visible), {.add = true});
      gemm(d_output, value_transposed.some_columns(0, visible), d_scores);
      for (Index i = 0; i < d_scores.rows; ++i) {
        softmax_backward_row(d_scores.row(i), weights.row(i), visible, averages.data[first + i],
                             d_scores.row(i));
      }
      gemm(d_scores, head.key.some_rows(begin, begin + visible), grads.query.some_rows(first, last),
           {.add = begin > 0, .scale = head.scale});
      gemm(d_scores.transposed(), head.query.some_rows(first, last), dk.some_rows(0, visible),
           {.add = true, .scale = head.scale});
    }
    copy_matrix<T>(dk, grads.key.some_rows(begin, end));
    copy_matrix<T>(dv, grads.value.some_rows(begin, end));
  }
}

// Calls body(head, part, matrix), where matrix(x) is that head's matrix in any array x.
template <class Body>
void for_each_head(const AttentionInputs& inputs, Index parts, Body body) {
  const DType dtype = inputs.query.dtype;
  const Shape scores = inputs.query.shape().with(3, inputs.key.shape()[2]);
  const Shape batch = scores.axes(0, 2);
  AttentionInputs in{for_blas(inputs.query, dtype),
                     for_blas(inputs.key, dtype),
                     for_blas(inputs.value, dtype),
                     {},
                     inputs.causal};
  if (inputs.allowed.storage) {
    in.allowed = packed(inputs.allowed, dtype);
    in.allowed.layout = in.allowed.layout.expanded(scores);
  }
  with_float_type(dtype, [&]<class T>(T) {
    parallel_for(batch.count() * parts, 8 * scores[2] * scores[3] / parts,
                 [&](Index begin, Index end) {
                   for (Index i = begin; i < end; ++i) {
                     const auto matrix = [&](const Array& x) {
                       return Matrices<T>(x, batch, i / parts).next();
                     };
                     body(Head<T>(in, batch, i / parts), Part{i % parts, parts}, matrix);
                   }
                 });
  });
}

// [batch, heads, length, width] with the heads interleaved, so that merging them copies nothing.
Array empty_heads(const Shape& shape, DType dtype) {
  const Array merged = Array::empty({shape[0], shape[2], shape[1], shape[3]}, dtype);
  return merged.view(merged.layout.transposed(1, 2));
}

}  // namespace

Attended attention(const AttentionInputs& in) {
  const Shape& shape = in.query.shape();
  Attended result{empty_heads(shape.with(3, in.value.shape()[3]), in.query.dtype),
                  Array::empty(shape.with(3, 2), in.query.dtype)};
  for_each_head(in, parts_per_head(in), [&](const auto& head, Part part, auto matrix) {
    forward(head, part, matrix(result.output), matrix(result.statistics));
  });
  return result;
}

// Every block adds to the gradients of the keys and values, so each part has its own.
AttentionGradients attention_backward(const Array& grad, const AttentionInputs& in,
                                      const Attended& result) {
  const DType dtype = in.query.dtype;
  const Index parts = parts_per_head(in);
  const Array readable = for_blas(grad, dtype);
  const Array query_grad = empty_heads(in.query.shape(), dtype);
  std::vector<Array> key_grads;
  std::vector<Array> value_grads;
  for (Index i = 0; i < parts; ++i) {
    key_grads.push_back(empty_heads(in.key.shape(), dtype));
    value_grads.push_back(empty_heads(in.value.shape(), dtype));
  }
  for_each_head(in, parts, [&](const auto& head, Part part, auto matrix) {
    backward(head, part, matrix(result.output), matrix(result.statistics),
             {matrix(readable), matrix(query_grad), matrix(key_grads[part.index]),
              matrix(value_grads[part.index])});
  });
  for (Index i = 1; i < parts; ++i) {
    add_to(key_grads[0], key_grads[i]);
    add_to(value_grads[0], value_grads[i]);
  }
  return {query_grad, key_grads[0], value_grads[0]};
}

}  // namespace gradus::kernels
