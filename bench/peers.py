#!/usr/bin/env python3
"""Times one float32 training step (forward, backward, Adam) in PyTorch or JAX.

Usage: peers.py torch|torch-compile|jax WORKLOADS.json [NAME ...]
Prints one line a workload: its name and the median milliseconds per step.

Both models are pre-norm with a final layer norm, biases everywhere, untied
embeddings and fixed positions. "encoder-decoder" has `layers` of each kind and
ReLU; "gpt" is causal with exact GELU. Dropout falls on each sublayer's output
alone. One batch is reused, without clipping or a schedule. If a workload is
"padded", its rows fall evenly from the full length to half of it; attention
to the source hides the padding, and the loss ignores it.
"""

import json
import math
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

Step = Callable[[], None]
LEARNING_RATE = 1e-4


def padding(w: SimpleNamespace) -> list[list[bool]]:
    """[batch, length], true where there is no token."""
    missing = [w.length * row // (2 * w.batch) if w.padded else 0 for row in range(w.batch)]
    return [[False] * (w.length - count) + [True] * count for count in missing]


def torch_step(w: SimpleNamespace, compiled: bool) -> Step:
    import torch
    from torch import nn

    hidden = torch.tensor(padding(w))
    names = ["src_key_padding_mask", "memory_key_padding_mask"]
    masks = dict.fromkeys(names, hidden if w.padded else None)

    class Model(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            style = {"batch_first": True, "norm_first": True}
            self.source = nn.Embedding(w.vocabulary, w.d_model)
            self.output = nn.Linear(w.d_model, w.vocabulary)
            self.positions = torch.randn(w.length, w.d_model)
            self.causal = nn.Transformer.generate_square_subsequent_mask(w.length)
            if w.model == "gpt":
                layer = nn.TransformerEncoderLayer(
                    w.d_model, w.heads, w.d_ff, w.dropout, "gelu", **style
                )
                self.body = nn.TransformerEncoder(layer, w.layers, nn.LayerNorm(w.d_model))
            else:
                self.target = nn.Embedding(w.vocabulary, w.d_model)
                self.body = nn.Transformer(
                    w.d_model, w.heads, w.layers, w.layers, w.d_ff, w.dropout, **style
                )

        def forward(
            self, source: torch.Tensor, target: torch.Tensor, labels: torch.Tensor
        ) -> torch.Tensor:
            scale = math.sqrt(w.d_model)
            x = self.source(source) * scale + self.positions
            if w.model == "gpt":
                x = self.body(x, mask=self.causal, is_causal=True)
            else:
                y = self.target(target) * scale + self.positions
                x = self.body(x, y, tgt_mask=self.causal, tgt_is_causal=True, **masks)
            return nn.functional.cross_entropy(self.output(x).flatten(0, 1), labels.flatten())

    model = Model()
    for layer in model.modules():
        if isinstance(layer, nn.MultiheadAttention):
            layer.dropout = 0.0  # keeps PyTorch on its fused attention kernel
        elif isinstance(layer, nn.TransformerEncoderLayer | nn.TransformerDecoderLayer):
            layer.dropout.p = 0.0  # the feed-forward's hidden layer
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
    loss = torch.compile(model) if compiled else model
    batch = [torch.randint(w.vocabulary, (w.batch, w.length)) for _ in range(3)]
    batch[2][hidden] = -100  # the label that cross_entropy ignores

    def step() -> None:
        optimizer.zero_grad()
        loss(*batch).backward()
        optimizer.step()

    return step


def jax_step(w: SimpleNamespace) -> Step:
    import jax
    import jax.numpy as jnp
    import numpy as np
    import optax
    from jax import Array

    d, head = w.d_model, w.d_model // w.heads
    gpt = w.model == "gpt"
    random = np.random.default_rng(0)

    def matrix(rows: int, columns: int) -> Array:
        return jnp.asarray(random.normal(size=(rows, columns)) / math.sqrt(rows), jnp.float32)

    def affine(rows: int, columns: int) -> tuple:
        return matrix(rows, columns), jnp.zeros(columns)

    def norm_weights() -> tuple:
        return jnp.ones(d), jnp.zeros(d)

    def attention_weights() -> dict:
        return {"norm": norm_weights(), **{name: affine(d, d) for name in "qkvo"}}

    def stack_weights(cross: bool) -> dict:
        layers = [
            {
                "self": attention_weights(),
                "cross": attention_weights() if cross else None,
                "norm": norm_weights(),
                "up": affine(d, w.d_ff),
                "down": affine(w.d_ff, d),
            }
            for _ in range(w.layers)
        ]
        return {"embedding": matrix(w.vocabulary, d), "layers": layers, "norm": norm_weights()}

    def linear(p: tuple, x: Array) -> Array:
        return x @ p[0] + p[1]

    def norm(p: tuple, x: Array) -> Array:
        return (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-5) * p[
            0
        ] + p[1]

    def heads(x: Array) -> Array:
        return x.reshape(w.batch, w.length, w.heads, head).transpose(0, 2, 1, 3)

    positions = matrix(w.length, d)
    real = ~np.array(padding(w))
    source, target, labels = (
        jnp.asarray(random.integers(w.vocabulary, size=(w.batch, w.length))) for _ in range(3)
    )

    def loss(p: dict, key: Array, source: Array, target: Array, labels: Array) -> Array:
        keys = iter(jax.random.split(key, 5 * w.layers))

        def drop(x: Array) -> Array:
            if not w.dropout:
                return x
            return jnp.where(
                jax.random.bernoulli(next(keys), 1 - w.dropout, x.shape), x / (1 - w.dropout), 0
            )

        def attend(p: dict, x: Array, memory: Array | None, causal: bool) -> Array:
            normed = norm(p["norm"], x)
            memory = normed if memory is None else memory
            scores = (
                heads(linear(p["q"], normed))
                @ heads(linear(p["k"], memory)).swapaxes(-1, -2)
                / math.sqrt(head)
            )
            if causal:
                scores = jnp.where(jnp.tri(w.length, dtype=bool), scores, -1e30)
            elif w.padded:
                scores = jnp.where(real[:, None, None, :], scores, -1e30)
            mixed = jax.nn.softmax(scores) @ heads(linear(p["v"], memory))
            return x + drop(linear(p["o"], mixed.transpose(0, 2, 1, 3).reshape(-1, d)))

        def stack(p: dict, ids: Array, memory: Array | None, causal: bool) -> Array:
            x = (p["embedding"][ids] * math.sqrt(d) + positions).reshape(-1, d)
            for layer in p["layers"]:
                x = attend(layer["self"], x, None, causal)
                if memory is not None:
                    x = attend(layer["cross"], x, memory, False)
                hidden = linear(layer["up"], norm(layer["norm"], x))
                hidden = jax.nn.gelu(hidden, approximate=False) if gpt else jax.nn.relu(hidden)
                x = x + drop(linear(layer["down"], hidden))
            return norm(p["norm"], x)

        x = stack(p["first"], source, None, gpt)
        if not gpt:
            x = stack(p["second"], target, x, True)
        return optax.softmax_cross_entropy_with_integer_labels(
            linear(p["output"], x), labels.reshape(-1)
        ).mean(where=real.reshape(-1) if w.padded else None)

    optimizer = optax.adam(LEARNING_RATE)

    def update(p: dict, moments: tuple, key: Array, *batch: Array) -> tuple:
        key, subkey = jax.random.split(key)
        change, moments = optimizer.update(jax.grad(loss)(p, subkey, *batch), moments)
        return optax.apply_updates(p, change), moments, key

    weights = {
        "first": stack_weights(False),
        "second": None if gpt else stack_weights(True),
        "output": affine(d, w.vocabulary),
    }
    state = [weights, optimizer.init(weights), jax.random.key(0, impl="rbg")]
    compiled = jax.jit(update, donate_argnums=(0, 1))

    def step() -> None:
        state[:] = compiled(*state, source, target, labels)
        state[-1].block_until_ready()

    return step


def median_milliseconds(step: Step) -> float:
    for _ in range(3):
        step()
    times: list[float] = []
    while sum(times) < 2 or len(times) < 5:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in ("torch", "torch-compile", "jax"):
        sys.exit(__doc__)
    warnings.filterwarnings("ignore")
    peer, path, *names = sys.argv[1:]
    for row in json.loads(Path(path).read_text()):
        w = SimpleNamespace(**{"padded": False} | row)
        if not names or w.name in names:
            step = jax_step(w) if peer == "jax" else torch_step(w, peer == "torch-compile")
            print(f"{w.name} {median_milliseconds(step):.3f}", flush=True)


if __name__ == "__main__":
    main()
