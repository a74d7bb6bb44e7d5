"""Loads a Gradus transformer into torch.nn.Transformer, where it gives the same logits.

    pip install torch safetensors

    from to_pytorch import load_model
    model = load_model("runs/reverse")
    logits = model(source_ids, target_ids)

docs/formats.md says which ids a model expects.
"""

import json
import math
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import gelu

ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "gelu_tanh": partial(gelu, approximate="tanh")}


class Model(nn.Module):
    """torch.nn.Transformer between the paper's embeddings and an output layer."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.padding = config["padding"]
        self.source_embedding = nn.Embedding(config["vocabulary"], config["d_model"])
        self.target_embedding = nn.Embedding(config["vocabulary"], config["d_model"])
        self.dropout = nn.Dropout(config["dropout"])
        self.core = nn.Transformer(
            config["d_model"],
            config["heads"],
            config["encoder_layers"],
            config["decoder_layers"],
            config["d_ff"],
            config["dropout"],
            ACTIVATIONS[config["activation"]],
            layer_norm_eps=config["norm_epsilon"],
            batch_first=True,
            norm_first=config["pre_norm"],
        )
        self.output = nn.Linear(config["d_model"], config["vocabulary"])
        for layer in [*self.core.encoder.layers, *self.core.decoder.layers]:
            layer.dropout.p = 0.0  # Gradus, like the paper, drops nothing inside a sublayer
            for part in layer.children():
                if isinstance(part, nn.MultiheadAttention):
                    part.dropout = 0.0
        if not config["final_norm"]:
            self.core.encoder.norm = self.core.decoder.norm = None
        if config["tie_weights"]:
            self.output.weight = self.target_embedding.weight = self.source_embedding.weight

    def embed(self, table: nn.Embedding, ids: Tensor) -> Tensor:
        d_model = table.embedding_dim
        speeds = 10000 ** (-torch.arange(0, d_model, 2, dtype=torch.float64) / d_model)
        angles = torch.arange(ids.shape[1])[:, None] * speeds
        positions = torch.stack([angles.sin(), angles.cos()], -1).flatten(1)[:, :d_model]
        return self.dropout(table(ids) * math.sqrt(d_model) + positions.to(table.weight))

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """From ids [batch, length] to logits [batch, target_length, vocabulary]."""
        length = target.shape[1]
        hidden = self.core(
            self.embed(self.source_embedding, source),
            self.embed(self.target_embedding, target),
            tgt_mask=torch.ones(length, length, dtype=torch.bool, device=target.device).triu(1),
            src_key_padding_mask=source == self.padding,
            memory_key_padding_mask=source == self.padding,
        )
        return self.output(hidden)


def gradus_views(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    """A Model's tensors under Gradus's names, with Q, K and V apart and weights as [in, out]."""
    views = {}
    for name, x in tensors.items():
        last_norm = "norm3" if "decoder" in name else "norm2"
        for theirs, ours in [
            ("core.", ""),
            ("embedding.", "embedding.tokens."),
            ("coder.norm.", "coder.final_norm."),
            (last_norm, "feed_forward_residual.norm"),
            ("norm2", "cross_residual.norm"),
            ("norm1", "self_residual.norm"),
            ("norm.weight", "norm.gain"),
            ("self_attn", "self_attention"),
            ("multihead_attn", "cross_attention"),
            ("out_proj", "output_projection"),
            ("linear1", "feed_forward.expand"),
            ("linear2", "feed_forward.contract"),
        ]:
            name = name.replace(theirs, ours)
        if "in_proj_" in name:
            for role, part in zip(("query", "key", "value"), x.chunk(3), strict=True):
                views[name.replace("in_proj_", f"{role}_projection.")] = part.t()
        else:
            views[name] = x.t() if "layers" in name else x
    return views


def load_model(folder: str | Path) -> Model:
    """The model in a folder that `gradus train` wrote, in evaluation mode."""
    config = json.loads(Path(folder, "config.json").read_text(encoding="utf-8"))
    if config.get("format_version") != 1 or config["architecture"] != "transformer":
        raise ValueError(f"{folder} is not a Gradus transformer of format version 1")
    model = Model(config)
    weights = load_file(Path(folder, "model.safetensors"))
    views = gradus_views({name: x.detach() for name, x in model.named_parameters()})
    for name in views.keys() | weights.keys():
        if name not in views or name not in weights or views[name].shape != weights[name].shape:
            raise ValueError(f"{folder}: config.json and model.safetensors disagree about {name}")
        views[name].copy_(weights[name])
    return model.eval()
