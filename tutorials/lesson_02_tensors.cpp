// A tensor is one run of memory and a recipe for reading it. Run this with `./run lesson 2`.
#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// A matrix by hand. It owns no numbers: it points at some, and knows how to find its way in them.
struct Grid {
  const double* storage;
  int rows, columns;
  int row_stride, column_stride;  // how far to move in storage for one step down, or to the right

  double at(int i, int j) const { return storage[i * row_stride + j * column_stride]; }
};

Grid transposed(const Grid& grid) {
  return {grid.storage, grid.columns, grid.rows, grid.column_stride, grid.row_stride};
}

// Reads a Grid into a Tensor, so that we can print it and compare it with the library's answer.
Tensor read_out(const Grid& grid) {
  Tensor result = zeros({grid.rows, grid.columns});
  for (int i = 0; i < grid.rows; ++i) {
    for (int j = 0; j < grid.columns; ++j) result.set({i, j}, grid.at(i, j));
  }
  return result;
}

bool share_storage(const Tensor& a, const Tensor& b) {
  return a.array().storage == b.array().storage;
}

int main() {
  title("Lesson 2: Many numbers at once, and how they lie in memory");

  section("Shapes and axes");
  say(R"(
    Lesson 1 wrote one entry on the tape for every + and *. A real model does billions of them,
    and the bookkeeping would cost far more than the arithmetic. So we work on whole blocks of
    numbers, with one entry for each block. Such a block is a tensor.)");
  const Tensor x = tensor({{1, 2, 3}, {4, 5, 6}});
  show({{"x", x}, {"x * x", x * x}, {"sum(x, 0)", sum(x, 0)}, {"sum(x, 1)", sum(x, 1)}});
  say(R"(
    x has two axes. Axis 0 runs down its {} rows and axis 1 along its {} columns, so its shape is
    {}. The last axis may also be called -1. A tensor with two axes is a matrix, one with a single
    axis is a vector, and the lone numbers of lesson 1 had the shape []. With three axes, think of
    a stack of matrices. Each number is a float32, a C++ float, good for about seven digits.)",
      x.size(0), x.size(1), x.shape());
  claim(near(x * x, tensor({{1, 4, 9}, {16, 25, 36}})), "Arithmetic works element by element.");
  claim(near(sum(x, 0), tensor({5, 7, 9})),
        "Summing along an axis removes that axis: {} becomes {} along axis 0.", x.shape(),
        sum(x, 0).shape());

  section("Strides: a matrix in a line");
  const double storage[] = {1, 2, 3, 4, 5, 6};
  const Grid grid{storage, 2, 3, 3, 1};
  say(R"(
    Memory has no rows or columns. The numbers lie in one line, the storage, row after row:

        storage    1  2  3  4  5  6
        place      0  1  2  3  4  5

    One step down a column moves {0} places, and one step along a row moves {1}. These are the
    strides. Counting from 0, the element in row i and column j is at the place i × {0} + j × {1}.
    The struct Grid in this lesson's source is no more than that.)",
      grid.row_stride, grid.column_stride);
  claim(near(grid.at(1, 2), x.at({1, 2})) && x.strides() == Shape{3, 1},
        "Row 1, column 2 is at place {} and holds {}. The library's strides for x are {} too.",
        1 * grid.row_stride + 2 * grid.column_stride, grid.at(1, 2), x.strides());

  section("Views: another shape for free");
  say(R"(
    To transpose a matrix is to turn its rows into columns. Models do this all the time, and to
    copy millions of numbers each time would be a waste. But nothing has to move. Swap the two
    sizes and the two strides, and the same storage reads as the transpose:)");
  show({{"strides [3, 1]", read_out(grid)}, {"strides [1, 3]", read_out(transposed(grid))}});
  claim(near(transpose(x), read_out(transposed(grid))) && share_storage(transpose(x), x),
        "The library's transpose() gives the same, and copies nothing.");
  say(R"(
    A new way to read the same storage is called a view. reshape() cuts the line into rows of
    another length. slice(x, axis, begin, end) keeps part of an axis, here columns 1 and 2.)");
  const Tensor sliced = slice(x, 1, 1, 3);
  const Tensor reshaped = reshape(x, {3, 2});
  show({{"transpose(x)", transpose(x)},
        {"reshape(x, {3, 2})", reshaped},
        {"slice(x, 1, 1, 3)", sliced}});
  claim(share_storage(sliced, x) && share_storage(reshaped, x), "Both are views of x.");
  claim(reshaped.shape() == transpose(x).shape() && reshaped.values() != transpose(x).values(),
        "The reshape has the transpose's shape but not its order. Mix the two up, and no error "
        "will tell you.");
  say(R"(
    The source of later lessons uses three more views. select(x, axis, i) takes position i of an
    axis, and drops that axis. unsqueeze() adds an axis of size 1, and squeeze() removes one.)");
  const Tensor wrapped = unsqueeze(x, 0);
  claim(near(select(x, 0, 1), tensor({4, 5, 6})) && near(squeeze(wrapped, 0), x),
        "select(x, 0, 1) is {}. unsqueeze(x, 0) has the shape {}, and squeeze() undoes it.",
        select(x, 0, 1), wrapped.shape());

  section("Broadcasting: a stride of 0");
  const double tens_storage[] = {10, 20, 30};
  const Grid repeated{tens_storage, 2, 3, 0, 1};
  const Tensor tens = tensor({10, 20, 30});
  say(R"(
    How do we add the vector {} to every row of x? The shapes differ. We could first copy it into
    a matrix, or we could give it a row stride of 0, so that a step down goes nowhere:)",
      tens);
  show({{"strides [0, 1]", read_out(repeated)}, {"x + tens", x + tens}});
  claim(near(x + tens, x + read_out(repeated)), "The library's + does this by itself.");
  say(R"(
    This is broadcasting. Line two shapes up at their right ends. Where one lacks an axis, or has
    size 1, it is repeated to match the other. Any other difference is an error:)");
  try {
    show({{"x + tensor({10, 20})", x + tensor({10, 20})}});
    claim(false, "These shapes should not fit.");
  } catch (const Error& error) {
    table_row("{}", error.summary);
  }

  section("When broadcasting bites");
  const Tensor column = reshape(tens, {3, 1});
  say("Subtract three numbers from the same three numbers, and you would expect three zeros.");
  show({{"tens", tens}, {"column", column}, {"tens - column", tens - column}});
  claim((tens - column).shape() == Shape{3, 3},
        "But {} and {} broadcast to {}: every pair. When a result puzzles you, print its shape.",
        tens.shape(), column.shape(), (tens - column).shape());

  section("Copies share storage");
  say(R"(
    Like our Grid, a Tensor only points at its numbers. Copying one copies the pointer, which makes
    it cheap to pass around, and the storage lives as long as anything points at it. For numbers
    of your own, ask for a clone(). A `const Tensor` always points at the same numbers, but those
    can still be written to. Watch who notices when we write to x:

        Tensor copy = x;   Tensor view = transpose(x);   Tensor cloned = clone(x);
        x.set({{0, 1}}, 99);)");
  const Tensor copy = x;
  const Tensor view = transpose(x);
  const Tensor cloned = clone(x);
  x.set({0, 1}, 99);
  show({{"x", x}, {"copy", copy}, {"view", view}, {"cloned", cloned}});
  claim(near(copy.at({0, 1}), 99) && near(view.at({1, 0}), 99) && near(cloned.at({0, 1}), 2),
        "The copy and the view changed with x. The clone did not.");

  return finish({
      .read = "autograd/layout.hpp, which is our Grid for any number of axes. Then "
              "autograd/layout.cpp, where each kind of view takes a few lines.",
      .breakpoint = "gradus::Layout::transposed",
      .look_at = "Step through it with `next`, and see that it never touches an element.",
      .try_this = "Find the sizes and strides with which a Grid reads only the first and last "
                  "columns of the storage. Then ask share_storage() whether reshape(transpose(x), "
                  "{6}) is a view. Why can it not be?",
  });
}
