// Views: the same numbers in another arrangement. Only the layout changes (see layout.hpp), so they
// copy nothing. The copying ops that go with them are at the end.
#pragma once

#include "autograd/tensor.hpp"

namespace gradus {

// One size may be -1, for "whatever is left". Copies if no strides can give the new shape.
Tensor reshape(const Tensor& x, const Shape& shape, Caller = {});
Tensor unsqueeze(const Tensor& x, int axis, Caller = {});  // adds an axis of size 1
Tensor squeeze(const Tensor& x, int axis, Caller = {});    // removes one

Tensor transpose(const Tensor& x, int first = -2, int second = -1, Caller = {});  // swaps two axes
Tensor permute(const Tensor& x, const Shape& order, Caller = {});  // new axis i is old order[i]

// Positions from `begin` up to, but not, `end` along an axis. Negative ones count from the back.
Tensor slice(const Tensor& x, int axis, Index begin, Index end, Index step = 1, Caller = {});
Tensor select(const Tensor& x, int axis, Index position, Caller = {});  // one, dropping the axis

Tensor expand(const Tensor& x, const Shape& shape, Caller = {});  // broadcasts to `shape`
Tensor detach(const Tensor& x, Caller = {});                      // cut off from the graph

Tensor clone(const Tensor& x, Caller = {});            // a contiguous copy in memory of its own
Tensor contiguous(const Tensor& x, Caller = {});       // x itself if it has no gaps, else a clone
Tensor to(const Tensor& x, DType dtype, Caller = {});  // x itself if it has that dtype

}  // namespace gradus
