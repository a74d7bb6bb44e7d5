#include "tests/autograd/plain.hpp"

#include <numeric>

namespace gradus {
namespace {

// Where each element lies, counting row after row, in memory with these strides.
std::vector<Index> offsets(const Shape& shape, const Shape& strides) {
  std::vector<Index> all(shape.count());
  Index* const offset = all.data();
  Index done = 1;
  for (int axis = shape.rank() - 1; axis >= 0 && !all.empty(); --axis) {
    const Index stride = strides[axis];
    const Index end = done * shape[axis];
    for (Index i = done; i < end; ++i) offset[i] = offset[i - done] + stride;
    done = end;
  }
  return all;
}

// For each element, the number of its group: those that differ only along `axes` share one.
std::vector<Index> groups_of(const Shape& shape, const std::vector<int>& axes) {
  Shape kept = shape;
  for (const int axis : axes) kept[axis] = 1;
  Shape strides = Layout::contiguous(kept).strides;
  for (const int axis : axes) strides[axis] = 0;
  return offsets(shape, strides);
}

std::vector<Values> sort_into(Index count, const std::vector<Index>& group, const Values& values) {
  std::vector<Values> groups(count);
  for (std::size_t i = 0; i < values.size(); ++i) groups[group[i]].push_back(values[i]);
  return groups;
}

bool repeats_along(const Plain& x, int axis) {
  const std::vector<Index> first =
      offsets(x.shape, Layout::contiguous(x.shape).strides.with(axis, 0));
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (x.values[i] != x.values[first[i]]) return false;
  }
  return true;
}

template <class T>
void lay_out(const Values& values, const Array& array, Index room) {
  std::fill_n(static_cast<T*>(array.storage->bytes), room, NAN);
  const double* value = values.data();
  T* const first = array.data<T>();
  for (const Index offset : offsets(array.shape(), array.layout.strides)) {
    first[offset] = static_cast<T>(*value++);
  }
}

}  // namespace

double Plain::operator[](const Shape& position) const {
  const Index* along = position.end() - shape.rank();
  Index nth = 0;
  for (const Index size : shape) nth = nth * size + *along++ % size;
  return values.at(nth);
}

Plain tabulate(const Shape& shape, const std::function<double(const Shape&)>& value) {
  Plain result{shape, Values(shape.count())};
  Index nth = 0;
  for (double& element : result.values) element = value(position_of(nth++, shape));
  return result;
}

Plain change_rows(const Plain& x, int axis, const std::function<Values(Values)>& change) {
  const std::vector<Index> row_of = groups_of(x.shape, {axis});
  std::vector<Values> rows = sort_into(x.shape.with(axis, 1).count(), row_of, x.values);
  for (Values& row : rows) row = change(row);
  Plain result{x.shape, {}};
  std::vector<Index> taken(rows.size());
  for (const Index row : row_of) result.values.push_back(rows[row][taken[row]++]);
  return result;
}

Plain reduce(const Plain& x, const std::vector<int>& axes, bool keepdim,
             double (*combine)(const Values&)) {
  Plain result;
  for (int axis = 0; axis < x.shape.rank(); ++axis) {
    const bool reduced = std::count(axes.begin(), axes.end(), axis) > 0;
    if (!reduced || keepdim) result.shape.push_back(reduced ? 1 : x.shape[axis]);
  }
  for (const Values& group : sort_into(result.shape.count(), groups_of(x.shape, axes), x.values)) {
    result.values.push_back(combine(group));
  }
  return result;
}

Plain spread(const Shape& shape, Random& random, double low, double high) {
  Plain result{shape, Values(shape.count())};
  const double gap = (high - low) / static_cast<double>(result.values.size());
  double steps = 0.37;
  for (double& value : result.values) value = static_cast<float>(low + gap * steps++);
  random.shuffle(result.values);
  return result;
}

Tensor scattered(const Plain& x, DType dtype, Random& random) {
  std::vector<int> innermost_first(x.shape.rank());
  std::iota(innermost_first.rbegin(), innermost_first.rend(), 0);
  if (random.integer(2) == 0) random.shuffle(innermost_first);
  const bool gaps = random.integer(2) == 0;

  Layout layout{x.shape, x.shape, random.integer(3)};
  Index room = gaps && random.integer(3) == 0 ? 2 : 1;
  for (const int axis : innermost_first) {
    layout.strides[axis] = repeats_along(x, axis) && random.integer(2) == 0 ? 0 : room;
    room = room * std::max<Index>(x.shape[axis], 1) + (gaps ? random.integer(3) : 0);
  }
  room += layout.offset;
  const Array array = Array::empty({room}, dtype).view(layout);
  (dtype == float32 ? lay_out<float> : lay_out<double>)(x.values, array, room);
  return Tensor(array);
}

std::vector<Tensor> pull_back(const Tensor& output, const Tensor& incoming,
                              const std::vector<Tensor>& inputs) {
  const auto rule = [incoming](const Tensor&) { return incoming; };
  return gradients(record("pull_back", zeros({}).array(), {output, rule}), inputs);
}

}  // namespace gradus
