"""Times the LSTM and GRU layers beside PyTorch's, and prints a Markdown table.

Usage: PYTHON_WITH_TORCH bench/recurrent.py build/release/bin/gradus-bench-recurrent
"""

import subprocess
import sys
import time

import torch
from ops import median_milliseconds

# batch, length, width, layers, directions
SIZES = [(32, 12, 32, 1, 1), (1, 100, 128, 1, 1), (64, 16, 256, 2, 2), (32, 50, 512, 1, 1)]


def time_pytorch(cell: str, size: tuple[int, ...]) -> list[float]:
    batch, length, width, layers, directions = size
    kind = torch.nn.LSTM if cell == "lstm" else torch.nn.GRU
    layer = kind(width, width, layers, batch_first=True, bidirectional=directions == 2)
    x = torch.randn(batch, length, width, requires_grad=True)

    def both() -> None:
        layer.zero_grad()
        x.grad = None
        layer(x)[0].sum().backward()

    with torch.no_grad():
        forward = median_milliseconds(lambda: layer(x), 0.1)
    return [forward, median_milliseconds(both, 0.1)]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("| cell | batch, length, width, layers, directions | forward, ms | PyTorch ", end="")
    print("| with backward, ms | PyTorch |\n|---|---|---|---|---|---|")
    for cell in ("lstm", "gru"):
        for size in SIZES:
            ours = subprocess.check_output([sys.argv[1], cell, *map(str, size)]).split()
            pairs = zip(map(float, ours), time_pytorch(cell, size), strict=True)
            times = " | ".join(f"{value:.3g}" for pair in pairs for value in pair)
            print(f"| {cell.upper()} | {', '.join(map(str, size))} | {times} |")
            time.sleep(0.05)  # until PyTorch's threads stop spinning


if __name__ == "__main__":
    main()
