// Picking and adding back are each other's rules.
#include "autograd/ops/indexing.hpp"

#include "autograd/checks.hpp"
#include "autograd/graph.hpp"
#include "autograd/kernels/kernels.hpp"

namespace gradus {
namespace {

// A table of zeros, with each of `rows` added to the row that its id names.
Tensor add_rows(const Tensor& rows, const Tensor& ids, const Shape& shape) {
  const Array table = kernels::add_rows(rows.array(), ids.array(), shape);
  return record("add_rows", table,
                {rows, [ids](const Tensor& grad) { return embedding(grad, ids); }}, ids);
}

Tensor scatter_add(const Tensor& values, int axis, const Tensor& index, const Shape& shape) {
  const Array totals = kernels::scatter_add(values.array(), axis, index.array(), shape);
  return record("scatter_add", totals,
                {values, [axis, index](const Tensor& grad) { return gather(grad, axis, index); }},
                index);
}

}  // namespace

Tensor embedding(const Tensor& table, const Tensor& ids, Caller) {
  check_ids("embedding", ids, table.shape()[check_axis("embedding", table, 0)]);
  const Array rows = kernels::take_rows(table.array(), ids.array());
  const auto rule = [ids, shape = table.shape()](const Tensor& grad) {
    return add_rows(grad, ids, shape);
  };
  return record("embedding", rows, {table, rule}, ids);
}

Tensor gather(const Tensor& x, int axis, const Tensor& index, Caller) {
  const int at = check_axis("gather", x, axis);
  check_ids("gather", index, x.shape()[at]);
  bool fits = index.rank() == x.rank();
  for (int other = 0; fits && other < x.rank(); ++other) {
    fits = other == at || index.shape()[other] <= x.shape()[other];
  }
  if (!fits) {
    fail("gather",
         fmt::format("an index {} does not fit {} along axis {}", index.shape(), x.shape(), axis),
         "the index needs as many axes as x, and the others no longer than x's");
  }
  const Array picked = kernels::gather(x.array(), at, index.array());
  const auto rule = [at, index, shape = x.shape()](const Tensor& grad) {
    return scatter_add(grad, at, index, shape);
  };
  return record("gather", picked, {x, rule}, index);
}

}  // namespace gradus
