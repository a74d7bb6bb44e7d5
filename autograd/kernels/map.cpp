#include "autograd/kernels/map.hpp"

namespace gradus::kernels {
namespace {

// The output is laid out like the first input of its size, so that both are read in memory order.
template <int N>
Array output_for(const Array (&arrays)[N]) {
  Shape shape = arrays[1].shape();
  DType dtype = arrays[1].dtype;
  for (int n = 2; n < N; ++n) {
    shape = broadcast(shape, arrays[n].shape()).value_or(shape);
    dtype = wider(dtype, arrays[n].dtype);
  }
  for (int n = 1; n < N; ++n) {
    if (arrays[n].shape() == shape) return Array::empty_like(shape, dtype, arrays[n].layout);
  }
  return Array::empty(shape, dtype);
}

}  // namespace

template <int N>
Walk<N> prepare_map(Array (&arrays)[N]) {
  if (!arrays[0].storage) arrays[0] = output_for(arrays);
  Layout layouts[N];
  for (int n = 0; n < N; ++n) {
    if (arrays[n].dtype != arrays[0].dtype) arrays[n] = to(arrays[n], arrays[0].dtype);
    layouts[n] = arrays[n].layout.expanded(arrays[0].shape());
  }
  const Walk<N> walk(layouts);
  // An input that lies across the output's grain is quicker to turn first than to read as it is.
  for (int n = 1; n < N && walk.count > 0; ++n) {
    if (walk.step[n] <= 1) continue;
    const Array turned = Array::empty_like(arrays[0].shape(), arrays[0].dtype, arrays[0].layout);
    copy(arrays[n], turned);
    arrays[n] = turned;
    return prepare_map(arrays);
  }
  return walk;
}

template Walk<2> prepare_map(Array (&)[2]);
template Walk<3> prepare_map(Array (&)[3]);
template Walk<4> prepare_map(Array (&)[4]);

}  // namespace gradus::kernels
