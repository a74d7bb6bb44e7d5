"""Times every op beside PyTorch's, and lists the cases in which ours does worst.

Usage: PYTHON_WITH_TORCH bench/ops.py build/release/bin/gradus-bench-ops [OP ...]
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from types import SimpleNamespace

import torch
from torch.nn import functional

ROUNDS = 5  # each side keeps its best
OPS: dict[str, Callable[[SimpleNamespace], torch.Tensor]] = {
    "add": lambda i: i.x + i.y,
    "subtract": lambda i: i.x - i.y,
    "multiply": lambda i: i.x * i.y,
    "divide": lambda i: i.x / i.y,
    "less": lambda i: i.x < i.y,
    "where": lambda i: torch.where(i.x < i.y, i.x, i.y),
    "negate": lambda i: -i.x,
    "square": lambda i: i.x**2,
    "pow": lambda i: i.x**1.7,
    "exp": lambda i: i.x.exp(),
    "log": lambda i: i.x.log(),
    "sqrt": lambda i: i.x.sqrt(),
    "sin": lambda i: i.x.sin(),
    "cos": lambda i: i.x.cos(),
    "abs": lambda i: i.x.abs(),
    "clamp": lambda i: i.x.clamp(0.7, 1.2),
    "tanh": lambda i: i.x.tanh(),
    "sigmoid": lambda i: i.x.sigmoid(),
    "relu": lambda i: i.x.relu(),
    "gelu": lambda i: functional.gelu(i.x),
    "gelu_tanh": lambda i: functional.gelu(i.x, approximate="tanh"),
    "sum": lambda i: i.x.sum(),
    "sum_0": lambda i: i.x.sum(0),
    "sum_1": lambda i: i.x.sum(1),
    "mean_0": lambda i: i.x.mean(0),
    "mean_1": lambda i: i.x.mean(1),
    "variance_0": lambda i: i.x.var(0, correction=0),
    "variance_1": lambda i: i.x.var(1, correction=0),
    "max_0": lambda i: i.x.amax(0),
    "max_1": lambda i: i.x.amax(1),
    "min_1": lambda i: i.x.amin(1),
    "argmax_0": lambda i: i.x.argmax(0),
    "argmax_1": lambda i: i.x.argmax(1),
    "matmul": lambda i: i.x @ i.y,
    "linear": lambda i: torch.addmm(i.row, i.x, i.y),
    "clone": lambda i: i.x.clone(memory_format=torch.contiguous_format),
    "concatenate": lambda i: torch.cat([i.x, i.y], 1),
    "stack": lambda i: torch.stack([i.x, i.y]),
    "slice": lambda i: i.x[:, 3:20],
    "gather": lambda i: i.x.gather(1, i.index),
    "embedding": lambda i: functional.embedding(i.labels, i.x),
    "softmax_0": lambda i: i.x.softmax(0),
    "softmax_1": lambda i: i.x.softmax(1),
    "log_softmax": lambda i: i.x.log_softmax(1),
    "layer_norm": lambda i: functional.layer_norm(i.x, i.row.shape, i.row, i.row),
    "dropout": lambda i: functional.dropout(i.x, 0.1),
    "cross_entropy": lambda i: functional.cross_entropy(i.x, i.labels),
}


def median_milliseconds(work: Callable[[], object], seconds: float = 0.01) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < 8 or time.perf_counter() < deadline:  # the first three warm up
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[3:])


def time_case(name: str, layout: str, size: int, backward: bool) -> float:
    square = (size, size)
    x = (torch.rand(square) + 0.5).requires_grad_(backward)
    y = (torch.rand((size,) if layout == "broadcast" else square) + 0.5).requires_grad_(backward)
    row = torch.rand(size).requires_grad_(backward)
    labels, index = torch.randint(size, (size,)), torch.randint(size, square)
    inputs = SimpleNamespace(x=x, y=y, row=row, labels=labels, index=index)

    def forward() -> torch.Tensor:
        if layout == "transposed":
            inputs.x = x.t()
        return OPS[name](inputs)

    if not backward:
        return median_milliseconds(forward)
    upstream = torch.rand(forward().shape)

    def both() -> None:
        x.grad = y.grad = row.grad = None
        forward().backward(upstream)

    return median_milliseconds(both)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    times: dict[str, list[tuple[float, float]]] = {}
    for name in ROUNDS * (sys.argv[2:] or list(OPS)):
        output = subprocess.run([sys.argv[1], name], check=True, capture_output=True, text=True)
        for line in output.stdout.splitlines():
            _, layout, size, passes, ours = line.split()
            theirs = time_case(name, layout, int(size), passes == "both")
            times.setdefault(f"{name} {layout} {size} {passes}", []).append((float(ours), theirs))
        time.sleep(0.05)  # until PyTorch's threads stop spinning
    rows = []
    for case, pairs in times.items():
        our_best, their_best = map(min, zip(*pairs, strict=True))
        rows.append((their_best / our_best, case, our_best))
    rows.sort()
    for ratio, case, milliseconds in rows[:25]:
        print(f"{case:40} {milliseconds:9.4f} ms {ratio:6.2f}x PyTorch's speed")
    mean = statistics.geometric_mean(row[0] for row in rows)
    slow = sum(row[0] < 0.8 for row in rows)
    print(f"{len(rows)} cases: geometric mean {mean:.1f}x; {slow} slower by over a quarter")


if __name__ == "__main__":
    main()
