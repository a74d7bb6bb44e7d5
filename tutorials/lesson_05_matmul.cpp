// The matrix product, where a model spends most of its time. Run this with `./run lesson 5`.
#include <algorithm>
#include <chrono>

#include "tutorials/kit/lesson.hpp"

using namespace gradus;
using namespace lesson;

// [rows, inner] by [inner, columns] gives [rows, columns].
Tensor three_loops(const Tensor& left, const Tensor& right) {
  const Index rows = left.size(0);
  const Index inner = left.size(1);
  const Index columns = right.size(1);
  const std::vector<double> left_values = left.values();  // row after row, as in lesson 2
  const std::vector<double> right_values = right.values();
  const std::vector<float> a(left_values.begin(), left_values.end());
  const std::vector<float> b(right_values.begin(), right_values.end());
  std::vector<float> c(rows * columns, 0);

  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      for (Index k = 0; k < inner; ++k) {
        c[i * columns + j] += a[i * inner + k] * b[k * columns + j];
      }
    }
  }
  return tensor(std::vector<double>(c.begin(), c.end()), {rows, columns});
}

// The quickest of three runs: other programs can only slow a run down.
template <class Job>
double milliseconds(Job job) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::milli> best = std::chrono::hours(1);
  for (int run = 0; run < 3; ++run) {
    const Clock::time_point start = Clock::now();
    job();
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return best.count();
}

int main() {
  title("Lesson 5: The matrix product, its speed and its gradient");

  section("Every row with every column");
  const Tensor basket = tensor({1, 2, 3});
  const Tensor prices = tensor({4, 1, 2});
  say(R"(
    In + and *, each element minds its own business. A model must also combine its inputs.
    Say that you buy {} of three goods, at the prices {}. The bill is 1·4 + 2·1 + 3·2 = {}. To
    multiply two vectors pair by pair and add up is to take their dot product.

    Now let there be two shoppers, the rows of A, and two shops, the columns of B. Every shopper
    has a bill in every shop, and the table of them is the matrix product C = A·B:

        C[i, j] = Σ A[i, k]·B[k, j]        Σ means "add up", here over every k)",
      basket, prices, sum(basket * prices));
  const Tensor a = tensor({{1, 2, 3}, {0, 1, 2}}).requires_grad();
  const Tensor b = tensor({{4, 3}, {1, 2}, {2, 1}}).requires_grad();
  const Tensor c = matmul(a, b);
  show({{"A", a}, {"B", b}, {"C, by three loops over i, j and k", three_loops(a, b)}});
  claim(near(c, three_loops(a, b)),
        "The library's matmul() gives the same. {} by {} makes {}: the two inner sizes must "
        "match, and they vanish.",
        a.shape(), b.shape(), c.shape());
  const Tensor products = matmul(stack({a, 10 * a}), b);
  claim(near(products, stack({c, 10 * c})),
        "Any axes before the last two, called batch axes, just hold a stack of products: {} by {} "
        "makes {}.",
        stack({a, a}).shape(), b.shape(), products.shape());

  section("Three loops against OpenBLAS");
  say(R"(
    Two matrices of n rows and n columns take n³ multiplications, so this op is most of the work of
    training. Gradus leaves it to OpenBLAS, a library that has been tuned for each kind of
    processor. Here are both, timed on one core of your machine, on random matrices:)");
  set_num_threads(1);
  table_row("{:>5}{:>18}{:>16}{:>14}{:>16}", "n", "multiplications", "three loops", "OpenBLAS",
            "times as fast");
  double largest_difference = 0;
  for (const Index n : {50, 100, 200, 400}) {
    const Tensor left = rand({n, n});
    const Tensor right = rand({n, n});
    Tensor ours;
    Tensor theirs;
    const double our_time = milliseconds([&] { ours = three_loops(left, right); });
    const double their_time = milliseconds([&] { theirs = matmul(left, right); });
    table_row("{:>5}{:>18}{:>13.3f} ms{:>11.3f} ms{:>16.0f}", n, n * n * n, our_time, their_time,
              our_time / their_time);
    largest_difference = std::max(largest_difference, max(abs(ours / theirs - 1)).item());
  }
  claim(below(largest_difference, 1e-4),
        "The answers agree, but for rounding: no element is off by more than {:.5f}%.",
        100 * largest_difference);
  say(R"(
    Both do the same n³ multiplications. But our inner loop does one at a time, waits for each sum
    before it starts the next, and jumps through memory as it goes down a column of B. OpenBLAS
    uses instructions that work on 4 to 16 numbers at once, and cuts the matrices into tiles that
    stay in the processor's fastest memory. A routine like this, which does an op's bare
    arithmetic, is called a kernel.)");

  section("The gradient is two more products");
  const Tensor dc = tensor({{1, 2}, {3, 4}});
  say(R"(
    From here on, dC is short for the gradient of the loss with respect to C. Given dC, the
    backward rule must find dA and dB. Take one element, A[0, 0]. It went into both elements of C's
    row 0: once times B[0, 0], and once times B[0, 1]. Paths add, so

        dA[0, 0] = dC[0, 0]·B[0, 0] + dC[0, 1]·B[0, 1]

    That is the dot product of a row of dC with a row of B, which is a column of B's transpose,
    written Bᵀ. The same holds for every element, and likewise for B:

        dA = dC·Bᵀ        dB = Aᵀ·dC)");
  const Tensor da = three_loops(dc, transpose(b));
  const Tensor db = three_loops(transpose(a), dc);
  show({{"dC, made up", dc}, {"Bᵀ", transpose(b)}, {"dA", da}, {"Aᵀ", transpose(a)}, {"dB", db}});
  sum(c * dc).backward();  // a loss whose gradient with respect to c is dc
  claim(near(a.grad(), da) && near(b.grad(), db), "backward() finds the same dA and dB.");
  say(R"(
    Transposes are free, as lesson 2 showed. So the backward pass costs two products where the
    forward pass cost one, however many numbers we want derivatives for.)");

  return finish({
      .read = "autograd/ops/matmul.cpp for the two rules, and autograd/kernels/gemm.cpp for the "
              "call to OpenBLAS. docs/gradients.md has the derivation in full.",
      .breakpoint = "gradus::matmul",
      .look_at = "`print a` and `print b`. Then `delete`, `break-backward matmul` and `continue` "
                 "take you to dC, and `step-rule` follows it into the rules.",
      .try_this =
          "Add 512 to the sizes. Steps of a power of two are the worst way through memory. Then "
          "swap the lines of the j loop and the k loop, so that the inner loop runs along a row of "
          "B. At which size does that help most, and how much of the gap is left?",
  });
}
