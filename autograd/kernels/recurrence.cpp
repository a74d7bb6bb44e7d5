// The loops over a sequence's steps; recurrent_cells.hpp has what happens in one. A step must wait
// for the one before, so all that threads can share out is the batch.
#include "autograd/kernels/recurrence.hpp"

#include <algorithm>
#include <vector>

#include "autograd/kernels/gemm.hpp"
#include "autograd/kernels/kernels.hpp"
#include "autograd/kernels/recurrent_cells.hpp"
#include "autograd/kernels/threads.hpp"

namespace gradus::kernels {
namespace {

// One thread's rows of the batch, in arrays that are contiguous and [steps, batch, ...].
template <class T>
struct Sequences {
  Index begin, end;

  Matrix<T> at(const Array& x, Index t) const {
    const Index columns = x.shape().axes(2, x.shape().rank()).count();
    return {x.data<T>() + (t * x.shape()[1] + begin) * columns, end - begin, columns, columns, 1};
  }
  bool present(const Recurrence& recurrence, Index t, Index row) const {
    const Array& flags = recurrence.present;
    return flags.data<float>()[t * flags.shape()[1] + begin + row] != 0;
  }
};

// A weight that serves many steps. gemm() would copy it into narrow panels anew at each, so where
// it would, we do that once.
class Panels {
 public:
  Panels(const Array& weight, const Shape& steps) {
    const Index columns = weight.shape()[1];
    const bool worth_it = steps[0] >= 4 && steps[1] >= 8 && blas_has_small_kernels();
    const Index width = worth_it ? 256 / bytes_of(weight.dtype) : columns;
    for (Index j = 0; j < columns; j += width) {
      const Layout panel = weight.layout.sliced(1, j, std::min(columns, j + width));
      panels_.push_back(contiguous(weight.view(panel)));
    }
  }

  // c = a·weight
  template <class T>
  void multiply(const Matrix<T>& a, const Matrix<T>& c, GemmOptions<T> options) const {
    Index j = 0;
    for (const Array& panel : panels_) {
      const Index width = panel.shape()[1];
      gemm(a, {panel.data<T>(), a.columns, width, width, 1}, c.some_columns(j, j + width), options);
      if (options.bias != nullptr) options.bias += width;
      j += width;
    }
  }

 private:
  std::vector<Array> panels_;
};

// Where the nth step to be read lies, and the states on either side of it.
struct StepPlace {
  StepPlace(const Recurrence& recurrence, Index nth)
      : t(recurrence.reverse ? recurrence.present.shape()[0] - 1 - nth : nth),
        before(recurrence.reverse ? t + 1 : t),
        after(recurrence.reverse ? t : t + 1) {}

  Index t, before, after;
};

template <class T>
void step_forward(const Recurrence& recurrence, Sequences<T> rows, StepPlace place,
                  const Array& inputs, const Matrix<T>& from_state, const Unrolled& result) {
  const Index width = recurrence.weight.shape()[0];
  const Matrix<T> from_input = rows.at(inputs, place.t);
  const Matrix<T> before = rows.at(result.states, place.before);
  const Matrix<T> after = rows.at(result.states, place.after);
  const Matrix<T> gates = rows.at(result.gates, place.t);
  for (Index row = 0; row < before.rows; ++row) {
    if (!rows.present(recurrence, place.t, row)) {
      std::copy_n(before.row(row), before.columns, after.row(row));
      continue;
    }
    for (Index i = 0; i < width; i += lanes<T>) {
      const auto here = [&](const Matrix<T>& x) { return Vectors<T>{x.row(row), width, i}; };
      const CellStep<T> step{here(from_input), here(from_state), here(before), here(after)};
      if (recurrence.cell == RecurrentCell::gru) {
        gru_step(step, here(gates));
      } else {
        lstm_step(step, here(gates));
      }
    }
  }
}

template <class T>
void step_backward(const Recurrence& recurrence, Sequences<T> rows, StepPlace place,
                   const Unrolled& unrolled, const RecurrenceGradients& grads) {
  const Index width = recurrence.weight.shape()[0];
  const Matrix<T> before = rows.at(unrolled.states, place.before);
  const Matrix<T> after = rows.at(unrolled.states, place.after);
  const Matrix<T> gates = rows.at(unrolled.gates, place.t);
  const Matrix<T> d_from_input = rows.at(grads.from_input, place.t);
  const Matrix<T> d_from_state = rows.at(grads.from_state, place.t);
  const Matrix<T> d_before = rows.at(grads.states, place.before);
  const Matrix<T> d_after = rows.at(grads.states, place.after);
  for (Index row = 0; row < before.rows; ++row) {
    if (!rows.present(recurrence, place.t, row)) {  // the gradient passes, as the state did
      for (Index i = 0; i < before.columns; ++i) d_before.row(row)[i] += d_after.row(row)[i];
      std::fill_n(d_from_input.row(row), d_from_input.columns, T(0));
      std::fill_n(d_from_state.row(row), d_from_state.columns, T(0));
      continue;
    }
    for (Index i = 0; i < width; i += lanes<T>) {
      const auto here = [&](const Matrix<T>& x) { return Vectors<T>{x.row(row), width, i}; };
      const CellStep<T> d{here(d_from_input), here(d_from_state), here(d_before), here(d_after)};
      if (recurrence.cell == RecurrentCell::gru) {
        gru_step_backward(d, here(gates), here(before));
      } else {
        lstm_step_backward(d, here(gates), here(before), here(after));
      }
    }
  }
}

// Calls body(rows) for each thread's part of the batch.
template <class Body>
void for_all_sequences(const Recurrence& recurrence, DType dtype, Body body) {
  const Shape& steps = recurrence.present.shape();  // [length, batch]
  const Shape& weight = recurrence.weight.shape();
  const Index work_each = steps[0] * weight[1] * (weight[0] / 8 + 8);
  parallel_for(steps[1], work_each, [&](Index begin, Index end) {
    with_float_type(dtype, [&]<class T>(T) { body(Sequences<T>{begin, end}); });
  });
}

}  // namespace

Unrolled recur(const Recurrence& recurrence, const Array& from_input, const Array& first,
               const Array& bias) {
  const DType dtype =
      wider(wider(from_input.dtype, first.dtype), wider(recurrence.weight.dtype, bias.dtype));
  const Array inputs = packed(from_input, dtype);
  const Panels weight(to(recurrence.weight, dtype), recurrence.present.shape());
  const Array biases = packed(bias, dtype);
  const Index length = inputs.shape()[0];
  const Index width = recurrence.weight.shape()[0];

  Unrolled result{Array::empty(join({length + 1}, first.shape()), dtype),
                  Array::empty(inputs.shape().with(2, 4 * width), dtype)};
  const Index start = recurrence.reverse ? length : 0;
  copy(first, result.states.view(result.states.layout.sliced(0, start, start + 1)));
  const Array products = Array::empty(inputs.shape().with(0, 1), dtype);

  for_all_sequences(recurrence, dtype, [&]<class T>(Sequences<T> rows) {
    const Matrix<T> from_state = rows.at(products, 0);
    for (Index nth = 0; nth < length; ++nth) {
      const StepPlace place(recurrence, nth);
      const Matrix<T> hidden = rows.at(result.states, place.before).some_columns(0, width);
      weight.multiply(hidden, from_state, {.bias = biases.data<T>()});
      step_forward(recurrence, rows, place, inputs, from_state, result);
    }
  });
  return result;
}

// A state's gradient starts as `grad`, its share from outside. Each step then adds to the state
// before it, by two paths: straight through the cell, and through hidden·weight.
RecurrenceGradients recur_backward(const Recurrence& recurrence, const Array& grad,
                                   const Unrolled& unrolled) {
  const DType dtype = unrolled.states.dtype;
  const Array& weight = recurrence.weight;
  const Panels transposed(to(weight.view(weight.layout.transposed(0, 1)), dtype),
                          recurrence.present.shape());
  const Shape shape = unrolled.gates.shape().with(2, weight.shape()[1]);

  RecurrenceGradients grads{clone(to(grad, dtype)), Array::empty(shape, dtype)};
  grads.from_state =
      recurrence.cell == RecurrentCell::lstm ? grads.from_input : Array::empty(shape, dtype);

  for_all_sequences(recurrence, dtype, [&]<class T>(Sequences<T> rows) {
    for (Index nth = shape[0] - 1; nth >= 0; --nth) {
      const StepPlace place(recurrence, nth);
      step_backward(recurrence, rows, place, unrolled, grads);
      const Matrix<T> d_hidden =
          rows.at(grads.states, place.before).some_columns(0, weight.shape()[0]);
      transposed.multiply(rows.at(grads.from_state, place.t), d_hidden, {.add = true});
    }
  });
  return grads;
}

}  // namespace gradus::kernels
