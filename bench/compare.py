#!/usr/bin/env python3
"""Times a training step of Gradus and of its peers in turns, and prints how they compare.

The peers are optional. `./run bench --install` puts them in build/peers/ with conda, mamba or
micromamba (about 3 GB), and `--python PEER=PATH` uses a Python that you already have.
"""

import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
GRADUS = str(ROOT / "build/release/bin/gradus-bench")

# The conda-forge packages of each environment in build/peers/.
ENVIRONMENTS = {
    "openblas": ["pytorch=*=cpu_generic*", "libblas=*=*openblas", "numpy", "setuptools"],
    "mkl": ["pytorch=*=cpu_mkl*", "numpy"],
    "jax": ["jax", "jaxlib=*=cpu*", "optax"],
}

# Each peer's environment, and its first argument to peers.py.
PEERS = {
    "torch-mkl": ("mkl", "torch"),
    "torch-openblas": ("openblas", "torch"),
    "torch-compile": ("openblas", "torch-compile"),
    "jax": ("jax", "jax"),
}


class Measurement(NamedTuple):
    milliseconds: float
    megabytes: float


def install_peers(peers: list[str]) -> None:
    conda = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
    if conda is None:
        sys.exit("--install needs conda, mamba or micromamba; or name a Python with --python")
    for name in sorted({PEERS[peer][0] for peer in peers}):
        prefix = ROOT / "build/peers" / name
        if prefix.exists() or (name == "mkl" and platform.machine() != "x86_64"):
            continue
        command = [conda, "create", "-y", "-q", "-p", str(prefix), "-c", "conda-forge"]
        if subprocess.call([*command, "--override-channels", *ENVIRONMENTS[name]]) != 0:
            sys.exit(f"could not install {prefix}")


def peer_commands(peers: list[str], pythons: dict[str, str]) -> dict[str, list[str]]:
    commands = {}
    for peer in peers:
        environment, argument = PEERS[peer]
        python = pythons.get(peer, str(ROOT / "build/peers" / environment / "bin/python"))
        if shutil.which(python):
            commands[peer] = [python, str(ROOT / "bench/peers.py"), argument]
        elif peer in pythons:
            sys.exit(f"--python {peer}: cannot run {python}")
        else:
            print(f"{peer} is not installed; ./run bench --install adds it", file=sys.stderr)
    return commands


def run(command: list[str]) -> tuple[float, float]:
    """Returns the last number that the command prints, and its peak resident megabytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        words = process.stdout.read().replace("GFLOP/s", "").split()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or not words:
        sys.exit(f"this failed: {' '.join(command)}")
    unit = 1 if sys.platform == "darwin" else 1024
    return float(words[-1]), usage.ru_maxrss * unit / 1e6


def measure(commands: dict[str, list[str]], rounds: int) -> dict[str, Measurement]:
    """Runs the sides in turns, so that a change in the machine's speed falls on all alike."""
    results = [{side: run(command) for side, command in commands.items()} for _ in range(rounds)]
    return {
        side: Measurement(
            statistics.median(result[side][0] for result in results),
            max(result[side][1] for result in results),
        )
        for side in commands
    }


def matmul_flops(w: SimpleNamespace) -> float:
    """The floating-point operations in one training step's matrix products."""
    projections = 4 * w.d_model**2  # multiply-adds per token, as are the next lines
    attention = 2 * w.length * w.d_model  # scores and weighted sum; a causal mask hides half
    feed_forward = 2 * w.d_model * w.d_ff
    layer = projections + attention / 2 + feed_forward
    if w.model == "encoder-decoder":  # encoder-decoder attention, and an encoder layer
        layer += 2 * (projections + attention) + feed_forward
    forward = 2 * w.batch * w.length * (w.layers * layer + w.d_model * w.vocabulary)
    return float(3 * forward)  # backward takes two products for each forward one


def print_table(title: str, rows: list[dict[str, str]]) -> None:
    print(f"\n{title}\n")
    widths = {column: max(len(column), *(len(row[column]) for row in rows)) for column in rows[0]}
    header = {column: column for column in widths}
    rule = {column: "-" * (width - 1) + ":" for column, width in widths.items()}
    for row in [header, rule, *rows]:
        print("|", " | ".join(row[column].rjust(width) for column, width in widths.items()), "|")


def report(results: list[tuple[SimpleNamespace, dict[str, Measurement]]], peak: float) -> None:
    times, memory, ratios = [], [], []
    for w, sides in results:
        ours = sides["gradus"].milliseconds
        theirs = [m.milliseconds for side, m in sides.items() if side in PEERS]
        row = {"workload": w.name} | {side: f"{m.milliseconds:.3f}" for side, m in sides.items()}
        if theirs:
            ratios.append(min(theirs) / ours)
            row["speed-up"] = f"{ratios[-1]:.2f}x"
            row["goal"] = f"{w.goal}x" if hasattr(w, "goal") else ""
        row["of GEMM limit"] = f"{matmul_flops(w) / (peak * 1e6) / ours:.0%}"
        times.append(row)
        memory.append({"workload": w.name} | {s: f"{m.megabytes:.0f}" for s, m in sides.items()})

    print_table(f"Milliseconds per step (matrix products peak at {peak:.0f} GFLOP/s)", times)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"\nGeometric mean of the speed-up over each row's fastest peer: {mean:.2f}x")
    print_table("Peak resident megabytes, of the whole process", memory)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="workloads to time (default: all)")
    add("--workloads", type=Path, default=ROOT / "bench/workloads.json", metavar="FILE")
    add("--peers", default=",".join(PEERS), help="default: %(default)s; '' for none")
    add("--rounds", type=int, default=3, metavar="N", help="report the median of N (default: 3)")
    add("--loop", action="store_true", help="also time a hand-written Gradus training loop")
    add("--install", action="store_true", help="install the missing peers first")
    add("--python", action="append", default=[], metavar="PEER=PATH", help="may be repeated")
    args = parser.parse_args()

    args.peers = [peer for peer in args.peers.split(",") if peer]
    args.python = dict(choice.partition("=")[::2] for choice in args.python)
    for peer in [*args.peers, *args.python]:
        if peer not in PEERS:
            parser.error(f"there is no peer {peer!r}; there are {', '.join(PEERS)}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    try:
        rows = {row["name"]: row for row in json.loads(args.workloads.read_text())}
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{args.workloads} is not a list of named workloads: {error}")
    for name in args.names:
        if name not in rows:
            parser.error(f"there is no workload {name!r}; there are {', '.join(rows)}")
    args.chosen = [SimpleNamespace(**rows[name]) for name in args.names or rows]
    return args


def main() -> None:
    args = parse_arguments()
    # These would pin OpenBLAS, on both sides, to kernels that may be slow on this CPU.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    if args.install:
        install_peers(args.peers)

    sides = {"gradus": [GRADUS]}
    if args.loop:
        sides["gradus loop"] = [GRADUS, "--loop"]
    sides |= peer_commands(args.peers, args.python)

    results, peak = [], 0.0
    for w in args.chosen:
        print(f"timing {w.name}", file=sys.stderr)
        peak = max(peak, run([GRADUS, "--gemm-peak"])[0])
        commands = {side: [*start, str(args.workloads), w.name] for side, start in sides.items()}
        results.append((w, measure(commands, args.rounds)))
    report(results, peak)


if __name__ == "__main__":
    main()
