"""Times greedy decoding and beam search beside a PyTorch decoder with a key/value cache.

    ./run build release gradus-bench-decoding
    PYTHON bench/decoding.py [toy] [translate]    # a Python with torch and safetensors

Both sides use the same weights and sources, in float32, and must give the same answers.
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)  # before PyTorch loads its BLAS

import torch  # noqa: E402
from safetensors.torch import load_file  # noqa: E402
from torch import Tensor  # noqa: E402
from torch.nn import functional  # noqa: E402

GRADUS = Path(__file__).resolve().parent.parent / "build/release/bin/gradus-bench-decoding"

# vocabulary, d_model, heads, d_ff, layers, and the length of each source and answer
MODELS = {"toy": (13, 32, 1, 64, 1, 12), "translate": (8000, 256, 4, 512, 3, 16)}
CASES = [(1, 1), (64, 1), (1, 5), (64, 5)]  # sentences, beams


class Decoder:
    """Plain functions over a dictionary of weights, without nn.Module's overhead."""

    def __init__(self, weights: dict[str, Tensor], heads: int, layers: int, length: int) -> None:
        self.weights, self.heads, self.layers, self.length = weights, heads, layers, length
        self.width = weights["output.weight"].shape[1]
        for name, weight in weights.items():
            if name.startswith(("encoder", "decoder")) and weight.dim() == 2:
                weights[name] = weight.T.contiguous()  # as nn.Linear keeps it
        slowness = 10000 ** (torch.arange(0, self.width, 2) / self.width)
        angles = torch.arange(length)[:, None] / slowness
        self.positions = torch.stack([angles.sin(), angles.cos()], -1).flatten(1)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[name + ".weight"], self.weights[name + ".bias"])

    def norm(self, name: str, x: Tensor) -> Tensor:
        gain, bias = self.weights[name + ".gain"], self.weights[name + ".bias"]
        return functional.layer_norm(x, (self.width,), gain, bias)

    def embed(self, name: str, ids: Tensor, first: int) -> Tensor:
        vectors = functional.embedding(ids, self.weights[name + ".tokens.weight"])
        return vectors * math.sqrt(self.width) + self.positions[first : first + ids.shape[1]]

    def by_heads(self, name: str, x: Tensor) -> Tensor:
        return self.linear(name + "_projection", x).unflatten(2, (self.heads, -1)).transpose(1, 2)

    def keys_and_values(self, name: str, x: Tensor) -> list[Tensor]:
        return [self.by_heads(name + ".key", x), self.by_heads(name + ".value", x)]

    def attend(self, name: str, x: Tensor, saved: list[Tensor]) -> Tensor:
        mixed = functional.scaled_dot_product_attention(self.by_heads(name + ".query", x), *saved)
        return self.linear(name + ".output_projection", mixed.transpose(1, 2).flatten(2))

    def feed_forward(self, layer: str, x: Tensor) -> Tensor:
        normed = self.norm(layer + "feed_forward_residual.norm", x)
        hidden = self.linear(layer + "feed_forward.expand", normed).relu_()
        return x + self.linear(layer + "feed_forward.contract", hidden)

    def encode(self, sources: Tensor) -> list[list[Tensor]]:
        """Each decoder layer's keys and values of the source."""
        x = self.embed("source_embedding", sources, 0)
        for i in range(self.layers):
            layer = f"encoder.layers.{i}."
            normed = self.norm(layer + "self_residual.norm", x)
            own = self.keys_and_values(layer + "self_attention", normed)
            x = self.feed_forward(layer, x + self.attend(layer + "self_attention", normed, own))
        memory = self.norm("encoder.final_norm", x)
        names = [f"decoder.layers.{i}.cross_attention" for i in range(self.layers)]
        return [self.keys_and_values(name, memory) for name in names]

    def step(
        self, ids: Tensor, position: int, source: list[list[Tensor]], cache: list[list[Tensor]]
    ) -> Tensor:
        x = self.embed("target_embedding", ids, position)
        for i in range(self.layers):
            layer = f"decoder.layers.{i}."
            normed = self.norm(layer + "self_residual.norm", x)
            new = self.keys_and_values(layer + "self_attention", normed)
            cache[i] = (
                [torch.cat(p, 2) for p in zip(cache[i], new, strict=True)] if position else new
            )
            x = x + self.attend(layer + "self_attention", normed, cache[i])
            # As in Gradus, the beams of a sentence share its keys and values.
            normed = self.norm(layer + "cross_residual.norm", x)
            by_source = normed.view(len(source[i][0]), -1, self.width)
            x = x + self.attend(layer + "cross_attention", by_source, source[i]).view(x.shape)
            x = self.feed_forward(layer, x)
        return self.linear("output", self.norm("decoder.final_norm", x[:, 0]))

    @torch.inference_mode()
    def decode(self, sources: Tensor, beams: int) -> Tensor:
        count = len(sources)
        source = self.encode(sources)
        cache: list[list[Tensor]] = [[] for _ in range(self.layers)]
        tokens = torch.ones(count, 1, dtype=torch.long)
        scores = torch.zeros(count, 1)
        for position in range(self.length):
            logits = self.step(tokens[:, -1:], position, source, cache)
            if beams == 1:
                tokens = torch.cat([tokens, logits.argmax(-1, keepdim=True)], 1)
                continue
            totals = logits.log_softmax(-1).add_(scores.view(-1, 1))
            scores, best = totals.view(count, -1).topk(beams)
            first_rows = torch.arange(count)[:, None] * (len(logits) // count)
            rows = (first_rows + best // logits.shape[1]).flatten()
            tokens = torch.cat([tokens[rows], (best % logits.shape[1]).view(-1, 1)], 1)
            cache = [[saved.index_select(0, rows) for saved in layer] for layer in cache]
        return tokens[::beams, 1:]


def compare(name: str, sentences: int, beams: int) -> str:
    _, _, heads, _, layers, length = MODELS[name]
    with tempfile.TemporaryDirectory() as folder:
        path = folder + "/run.safetensors"
        command = [GRADUS, path, *MODELS[name], sentences, beams]
        ours = float(subprocess.check_output([str(word) for word in command]))
        weights = {key: tensor.clone() for key, tensor in load_file(path).items()}
    decoder = Decoder(weights, heads, layers, length)
    times: list[float] = []
    while len(times) < 6 or sum(times) < 300:
        start = time.perf_counter()
        answers = decoder.decode(weights["sources"], beams)
        times.append(1000 * (time.perf_counter() - start))
    same = int((answers == weights["answers"]).all(1).sum())
    if same < 0.9 * sentences:  # rounding may decide a near tie differently
        sys.exit(f"{name}: only {same} of {sentences} answers are the same")
    theirs = statistics.median(times[1:])
    return f"| {name} | {sentences} | {beams} | {ours:.3g} | {theirs:.3g} | {theirs / ours:.1f}x |"


if __name__ == "__main__":
    print("| model | sentences | beams | Gradus, ms | PyTorch, ms | ratio |\n" + "|---" * 6 + "|")
    for model in sys.argv[1:] or list(MODELS):
        for case in CASES:
            print(compare(model, *case), flush=True)
