#include "tests/autograd/op_table.hpp"

#include <numbers>
#include <numeric>

namespace gradus {

Shape Draw::shape(int least_rank, Index least_size) {
  if (size == Size::large) {
    const Shape large[] = {{131101},   {3, 43711},   {4099, 33},
                           {40003, 4}, {67, 5, 401}, {2, 1031, 64}};
    const Shape chosen = large[integer(std::ssize(large))];
    return chosen.rank() >= least_rank ? chosen : shape(least_rank);
  }
  const bool tiny = size == Size::tiny;
  Shape result;
  for (Index rank = least_rank + integer((tiny ? 4 : 5) - least_rank); rank > 0; --rank) {
    result.push_back(!tiny && integer(12) == 0 ? least_size : 1 + integer(3));
  }
  if (result.rank() > 0) result[axis(result)] = tiny ? 2 + integer(3) : 1 + integer(70);
  return result;
}

Shape Draw::part_of(const Shape& shape) {
  if (coin()) return shape;
  Shape part = shape.axes(static_cast<int>(integer(shape.rank() + 1)), shape.rank());
  for (int axis = 0; axis < part.rank(); ++axis) part[axis] = coin() ? 1 : part[axis];
  return part;
}

namespace {

using Case = std::function<Call(Draw&)>;

double total(const Values& x) { return std::accumulate(x.begin(), x.end(), 0.0); }
double average(const Values& x) { return total(x) / static_cast<double>(x.size()); }
double largest(const Values& x) { return *std::max_element(x.begin(), x.end()); }
double smallest(const Values& x) { return *std::min_element(x.begin(), x.end()); }
double first_largest(const Values& x) { return std::max_element(x.begin(), x.end()) - x.begin(); }

double mean_square_deviation(const Values& x) {
  const double middle = average(x);
  Values squares;
  for (const double value : x) squares.push_back((value - middle) * (value - middle));
  return average(squares);
}

Values log_probabilities(Values row) {
  double exps = 0;
  for (const double value : row) exps += std::exp(value);
  for (double& value : row) value -= std::log(exps);
  return row;
}

Values probabilities(Values row) {
  row = log_probabilities(row);
  for (double& value : row) value = std::exp(value);
  return row;
}

Shape without(const Shape& shape, int axis) {
  return join(shape.axes(0, axis), shape.axes(axis + 1, shape.rank()));
}

Plain ids_below(Index limit, const Shape& shape, Draw& draw) {
  return tabulate(shape, [&](auto&) { return draw.integer(limit); });
}

Case unary(Tensor (*op)(const Tensor&), double (*formula)(double), double lowest_input = -2) {
  return [=](Draw& draw) -> Call {
    const auto expected = [=](Plains x) {
      Plain result = x[0];
      for (double& value : result.values) value = formula(value);
      return result;
    };
    return {{draw.shape()}, [=](Tensors x) { return op(x[0]); }, expected, lowest_input};
  };
}

// For a formula that reads the same for a tensor as for a number.
template <class Formula>
Case unary(Formula formula, double lowest_input = -2) {
  return unary([](const Tensor& x) { return Formula()(x); },
               [](double x) -> double { return decltype(formula)()(x); }, lowest_input);
}

Case binary(Tensor (*op)(const Tensor&, const Tensor&), double (*formula)(double, double),
            double lowest_input) {
  return [=](Draw& draw) -> Call {
    const Shape whole = draw.shape();
    std::vector<Shape> shapes{draw.size == Size::large ? whole : draw.part_of(whole),
                              draw.part_of(whole)};
    draw.shuffle(shapes);
    const auto expected = [=](Plains x) {
      return tabulate(*broadcast(x[0].shape, x[1].shape),
                      [&](auto& at) { return formula(x[0][at], x[1][at]); });
    };
    return {shapes, [=](Tensors x) { return op(x[0], x[1]); }, expected, lowest_input};
  };
}

template <class Formula>
Case binary(Formula, double lowest_input = -2) {
  return binary([](const Tensor& a, const Tensor& b) { return Formula()(a, b); },
                [](double a, double b) -> double { return Formula()(a, b); }, lowest_input);
}

Case reduction(Tensor (*op)(const Tensor&, const Axes&, bool, Caller),
               double (*combine)(const Values&), Index least_size) {
  return [=](Draw& draw) -> Call {
    const Shape shape = draw.shape(0, least_size);
    const bool keepdim = draw.coin();
    std::vector<int> all;
    std::vector<int> some;
    Axes named;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      all.push_back(axis);
      if (draw.coin()) some.push_back(axis);
    }
    for (const int axis : some) named.list.push_back(draw.either_end(axis, shape.rank()));
    draw.shuffle(named.list);
    return {{shape},
            [=](Tensors x) { return op(x[0], named, keepdim, {}); },
            [=](Plains x) { return reduce(x[0], some.empty() ? all : some, keepdim, combine); }};
  };
}

Case along_an_axis(Tensor (*op)(const Tensor&, int, Caller), Values (*change)(Values)) {
  return [=](Draw& draw) -> Call {
    const Shape shape = draw.shape(1);
    const int axis = draw.coin() ? shape.rank() - 1 : draw.axis(shape);
    const int named = draw.either_end(axis, shape.rank());
    return {{shape},
            [=](Tensors x) { return op(x[0], named, {}); },
            [=](Plains x) { return change_rows(x[0], axis, change); }};
  };
}

// An op that only moves elements: `source` says where in x each element of the result comes from.
Call moving(const Shape& from, const Shape& to, const std::function<Tensor(const Tensor&)>& op,
            const std::function<Shape(Shape)>& source) {
  return {{from},
          [=](Tensors x) { return op(x[0]); },
          [=](Plains x) { return tabulate(to, [&](auto& at) { return x[0][source(at)]; }); }};
}

Call draw_reshape(Draw& draw) {
  const Shape from = draw.shape();
  std::vector<Index> sizes(from.begin(), from.end());
  sizes.push_back(1);
  if (draw.coin()) draw.shuffle(sizes);
  Shape to;
  for (const Index size : sizes) {
    if (to.rank() == 0 || draw.coin()) to.push_back(1);
    to[to.rank() - 1] *= size;
  }
  const Shape asked = from.count() > 0 && draw.coin() ? to.with(draw.axis(to), -1) : to;
  return {{from},
          [=](Tensors x) { return reshape(x[0], asked); },
          [=](Plains x) { return Plain{to, x[0].values}; }};
}

Call draw_transpose(Draw& draw) {
  const Shape from = draw.shape(2);
  const int a = draw.axis(from);
  const int b = draw.axis(from);
  const auto swapped = [=](const Shape& at) { return at.with(a, at[b]).with(b, at[a]); };
  return moving(
      from, swapped(from), [=](auto& x) { return transpose(x, a, b - from.rank()); }, swapped);
}

Call draw_permute(Draw& draw) {
  const Shape from = draw.shape(3);
  std::vector<int> axes(from.rank());
  std::iota(axes.begin(), axes.end(), 0);
  draw.shuffle(axes);
  Shape order;
  Shape to;
  for (const int axis : axes) order.push_back(draw.either_end(axis, from.rank()));
  for (const int axis : axes) to.push_back(from[axis]);
  const auto source = [=](const Shape& at) {
    Shape old = at;
    for (int i = 0; i < at.rank(); ++i) old[axes[i]] = at[i];
    return old;
  };
  return moving(from, to, [=](auto& x) { return permute(x, order); }, source);
}

Call draw_slice(Draw& draw) {
  const Shape from = draw.shape(1);
  const int axis = draw.axis(from);
  const Index begin = draw.integer(from[axis] / 2 + 1);
  const Index end = from[axis] - draw.integer(from[axis] / 2 + 1);
  const Index step = 1 + draw.integer(3);
  return moving(
      from, from.with(axis, (end - begin + step - 1) / step),
      [=](auto& x) { return slice(x, axis, begin, end, step); },
      [=](const Shape& at) { return at.with(axis, begin + at[axis] * step); });
}

Call draw_select(Draw& draw) {
  const Shape from = draw.shape(1, 1);
  const int axis = draw.axis(from);
  const Index i = draw.integer(from[axis]);
  const Index named = draw.coin() ? i : i - from[axis];
  return moving(
      from, without(from, axis), [=](auto& x) { return select(x, axis, named); },
      [=](const Shape& at) { return join(join(at.axes(0, axis), {i}), at.axes(axis, at.rank())); });
}

Call draw_expand(Draw& draw) {
  const Shape to = draw.shape();
  return moving(draw.part_of(to), to, [=](auto& x) { return expand(x, to); }, std::identity());
}

// Splitting, and joining the parts the other way round, rotates the axis.
Call draw_split(Draw& draw) {
  const Shape shape = draw.shape(1, 1);
  const int axis = draw.axis(shape);
  const Index size = 1 + shape[axis] / 9 + draw.integer(shape[axis]) / 2;
  const auto op = [=](const Tensor& x) {
    std::vector<Tensor> parts = split(x, size, axis);
    std::rotate(parts.begin(), parts.begin() + 1, parts.end());
    return concatenate(parts, axis);
  };
  return moving(shape, shape, op,
                [=](const Shape& at) { return at.with(axis, (at[axis] + size) % shape[axis]); });
}

Call draw_concatenate(Draw& draw) {
  const Shape first = draw.shape(1);
  const int axis = draw.axis(first);
  const Shape second = first.with(axis, draw.integer(3));
  const auto expected = [=](Plains x) {
    return tabulate(first.with(axis, first[axis] + second[axis]), [&](const Shape& at) {
      return at[axis] < first[axis] ? x[0][at] : x[1][at.with(axis, at[axis] - first[axis])];
    });
  };
  return {
      {first, second}, [=](Tensors x) { return concatenate(x, axis - first.rank()); }, expected};
}

Call draw_stack(Draw& draw) {
  Shape whole = draw.shape(1);
  const int axis = draw.axis(whole);
  whole[axis] = 3;
  const int named = draw.either_end(axis, whole.rank());
  const auto expected = [=](Plains x) {
    return tabulate(whole, [&](const Shape& at) { return x[at[axis]][without(at, axis)]; });
  };
  return {std::vector(3, without(whole, axis)), [=](Tensors x) { return stack(x, named); },
          expected};
}

Call draw_gather(Draw& draw) {
  const Shape from = draw.shape(1, 1);
  const int axis = draw.axis(from);
  Shape to = from.with(axis, from[axis] + 1);
  to[draw.axis(to)] -= 1;
  const Plain index = ids_below(from[axis], to, draw);
  return moving(
      from, to, [=](auto& x) { return gather(x, axis, index.tensor(int32)); },
      [=](const Shape& at) { return at.with(axis, static_cast<Index>(index[at])); });
}

Call draw_embedding(Draw& draw) {
  const Shape table = draw.shape(1, 1);
  const Plain ids = ids_below(table[0], {table[0] / 2 + draw.integer(2), 2}, draw);
  const Tensor strided_ids = transpose(clone(transpose(ids.tensor(int32))));
  return moving(
      table, join(ids.shape, without(table, 0)), [=](auto& x) { return embedding(x, strided_ids); },
      [=](const Shape& at) {
        return join({static_cast<Index>(ids[at.axes(0, 2)])}, at.axes(2, at.rank()));
      });
}

Call draw_where(Draw& draw) {
  const Shape shape = draw.shape();
  const Plain condition = ids_below(2, draw.part_of(shape), draw);
  std::vector<Shape> shapes{shape, draw.part_of(shape)};
  draw.shuffle(shapes);
  return {shapes, [=](Tensors x) { return where(condition.tensor(float32), x[0], x[1]); },
          [=](Plains x) {
            return tabulate(shape, [&](auto& at) { return x[condition[at] != 0 ? 0 : 1][at]; });
          }};
}

Call draw_sum_to_size(Draw& draw) {
  const Shape from = draw.shape();
  const Shape to = draw.part_of(from);
  std::vector<int> axes;
  for (int axis = 0, added = from.rank() - to.rank(); axis < from.rank(); ++axis) {
    if (axis < added || to[axis - added] == 1) axes.push_back(axis);
  }
  return {{from},
          [=](Tensors x) { return sum_to_size(x[0], to); },
          [=](Plains x) { return Plain{to, reduce(x[0], axes, true, total).values}; }};
}

// x[0]·x[1], plus x[2] if there is one. A vector lacks the axis of rows, or of columns.
Plain product(Plains x) {
  Plain a = x[0];
  Plain b = x[1];
  if (a.shape.rank() == 1) a.shape = join({1}, a.shape);
  if (b.shape.rank() == 1) b.shape = join(b.shape, {1});
  const Shape batch =
      *broadcast(a.shape.axes(0, a.shape.rank() - 2), b.shape.axes(0, b.shape.rank() - 2));
  const int row = batch.rank();
  Plain c = tabulate(join(batch, {a.shape[a.shape.rank() - 2], b.shape.back()}), [&](auto& at) {
    double sum = x.size() == 3 ? x[2][at] : 0;
    for (Index k = 0; k < a.shape.back(); ++k) sum += a[at.with(row + 1, k)] * b[at.with(row, k)];
    return sum;
  });
  if (x[1].shape.rank() == 1) c.shape = without(c.shape, row + 1);
  if (x[0].shape.rank() == 1) c.shape = without(c.shape, row);
  return c;
}

Call draw_matmul(Draw& draw) {
  const Shape left = draw.shape(2);
  const int row = left.rank() - 2;
  const Shape batch = left.axes(0, row);
  Shape a = join(draw.part_of(batch), left.axes(row, row + 2));
  Shape b = join(draw.part_of(batch), {left.back(), 1 + draw.integer(4)});
  if (draw.integer(6) == 0) a = {left.back()};
  if (draw.integer(6) == 0) b = {left.back()};
  return {{a, b}, [](Tensors x) { return matmul(x[0], x[1]); }, product};
}

Call draw_linear(Draw& draw) {
  const Shape shape = draw.shape(1);
  const Index out = 1 + draw.integer(4);
  return {{shape, {shape.back(), out}, {out}},
          [](Tensors x) { return linear(x[0], x[1], x[2]); },
          product};
}

Call draw_layer_norm(Draw& draw) {
  const Shape shape = draw.shape(1);
  const auto expected = [=](Plains x) {
    return change_rows(x[0], shape.rank() - 1, [&](Values row) {
      const double middle = average(row);
      const double spread = std::sqrt(mean_square_deviation(row) + 0.01);
      for (std::size_t i = 0; i < row.size(); ++i) {
        row[i] = (row[i] - middle) / spread * x[1].values[i] + x[2].values[i];
      }
      return row;
    });
  };
  return {{shape, {shape.back()}, {shape.back()}},
          [](Tensors x) { return layer_norm(x[0], x[1], x[2], 0.01); },
          expected};
}

// Drawing one id too many gives the one that is ignored.
Call draw_cross_entropy(Draw& draw) {
  const Shape shape = draw.shape(1, 1);
  const int last = shape.rank() - 1;
  const Plain labels = ids_below(shape.back() + 1, without(shape, last), draw);
  const CrossEntropyOptions options{draw.coin() ? 0 : 0.2, static_cast<int>(shape.back())};
  const auto expected = [=](Plains x) {
    const Plain logs = change_rows(x[0], last, log_probabilities);
    const Plain mean_logs = reduce(logs, {last}, false, average);
    Values losses;
    for (Index row = 0; row < labels.shape.count(); ++row) {
      const auto label = static_cast<Index>(labels.values[row]);
      if (label == options.ignore_index) continue;
      losses.push_back(-(1 - options.label_smoothing) * logs.values[row * shape.back() + label] -
                       options.label_smoothing * mean_logs.values[row]);
    }
    return Plain{{}, {losses.empty() ? 0 : average(losses)}};
  };
  return {{shape},
          [=](Tensors x) { return cross_entropy(x[0], labels.tensor(int32), options); },
          expected};
}

// Which elements go is up to the op, but it must not depend on their values, dtype or strides.
Call draw_dropout(Draw& draw) {
  const Shape shape = draw.shape();
  const auto op = [seed = draw.next()](Tensors x) {
    manual_seed(seed);
    return dropout(x[0], 0.25);
  };
  const Plain kept{shape, op({ones(shape)}).values()};
  return {{shape}, op, [=](Plains x) {
            return tabulate(shape, [&](auto& at) { return kept[at] != 0 ? x[0][at] / 0.75 : 0; });
          }};
}

}  // namespace

const std::vector<OpCase>& op_table() {
  using std::abs, std::cos, std::exp, std::log, std::pow, std::sin, std::sqrt, std::tanh;
  using X = const Tensor&;
  constexpr double positive = 0.25;
  static const std::vector<OpCase> table = {
      {"add", binary([](auto a, auto b) { return a + b; })},
      {"subtract", binary([](auto a, auto b) { return a - b; })},
      {"multiply", binary([](auto a, auto b) { return a * b; })},
      {"divide", binary([](auto a, auto b) { return a / b; }, positive)},
      {"less", binary([](auto a, auto b) { return a < b; }), 0},
      {"less_equal", binary([](auto a, auto b) { return a <= b; }), 0},
      {"greater", binary([](auto a, auto b) { return a > b; }), 0},
      {"greater_equal", binary([](auto a, auto b) { return a >= b; }), 0},
      {"equal", binary([](auto a, auto b) { return a == b; }), 0},
      {"not_equal", binary([](auto a, auto b) { return a != b; }), 0},
      {"where", draw_where},
      {"negate", unary([](auto x) { return -x; })},
      {"numbers on the left", unary([](auto x) { return 0.1 + 3 * (0.7 - 2 / x); }, positive)},
      {"numbers on the right", unary([](auto x) { return ((x + 0.1) * 3 - 0.7) / 9; })},
      {"one input used often", unary([](auto x) { return x * x + x - x * (x + x); })},
      {"pow 0", unary([](auto x) { return pow(x, 0); })},
      {"pow 3", unary([](auto x) { return pow(x, 3); })},
      {"pow -2", unary([](auto x) { return pow(x, -2); }, positive)},
      {"pow 1.5", unary([](auto x) { return pow(x, 1.5); }, positive)},
      {"exp", unary([](auto x) { return exp(x); })},
      {"log", unary([](auto x) { return log(x); }, positive)},
      {"sqrt", unary([](auto x) { return sqrt(x); }, positive)},
      {"sin", unary([](auto x) { return sin(x); })},
      {"cos", unary([](auto x) { return cos(x); })},
      {"abs", unary([](auto x) { return abs(x); })},
      {"tanh", unary([](auto x) { return tanh(x); })},
      {"clamp", unary([](X x) { return clamp(x, -1, 1); },
                      [](double x) { return std::clamp(x, -1.0, 1.0); })},
      {"relu", unary([](X x) { return relu(x); }, [](double x) { return x > 0 ? x : 0; })},
      {"sigmoid",
       unary([](X x) { return sigmoid(x); }, [](double x) { return 1 / (1 + exp(-x)); })},
      {"gelu", unary([](X x) { return gelu(x); },
                     [](double x) { return x * std::erfc(-x / sqrt(2)) / 2; })},
      {"gelu_tanh", unary([](X x) { return gelu_tanh(x); },
                          [](double x) {
                            const double u =
                                sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x);
                            return x * (1 + tanh(u)) / 2;
                          })},
      {"clone", unary([](X x) { return clone(x); }, [](double x) { return x; })},
      {"sum", reduction(sum, total, 0)},
      {"mean", reduction(mean, average, 0)},
      {"variance", reduction(variance, mean_square_deviation, 0)},
      {"max", reduction(max, largest, 1)},
      {"min", reduction(min, smallest, 1)},
      {"argmax", reduction(argmax, first_largest, 1), 0},
      {"sum_to_size", draw_sum_to_size},
      {"softmax", along_an_axis(softmax, probabilities)},
      {"log_softmax", along_an_axis(log_softmax, log_probabilities)},
      {"reshape", draw_reshape},
      {"transpose", draw_transpose},
      {"permute", draw_permute},
      {"slice", draw_slice},
      {"select", draw_select},
      {"expand", draw_expand},
      {"split", draw_split},
      {"concatenate", draw_concatenate},
      {"stack", draw_stack},
      {"gather", draw_gather},
      {"embedding", draw_embedding},
      {"matmul", draw_matmul},
      {"linear", draw_linear},
      {"dropout", draw_dropout},
      {"layer_norm", draw_layer_norm, 1},
      {"cross_entropy", draw_cross_entropy, 1},
  };
  return table;
}

}  // namespace gradus
