"""A model that tools/to_pytorch.py loads gives the logits that it gave in Gradus."""

import subprocess
import sys
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
from to_pytorch import load_model

with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([sys.argv[1], scratch], check=True)
    folders = sorted(Path(scratch).iterdir())
    assert len(folders) == 8
    for folder in folders:
        expected = load_file(folder / "expected.safetensors")
        model = load_model(folder)
        for with_gradients in (True, False):  # without, PyTorch takes a fused path
            with torch.set_grad_enabled(with_gradients):
                logits = model(expected["source"], expected["target"])
            print(f"model {folder.name} differs by {(logits - expected['logits']).abs().max():.1e}")
            torch.testing.assert_close(logits, expected["logits"], rtol=0, atol=1e-5)

        # Dropout falls on the embeddings and on each sublayer's output, and nowhere else.
        for name, part in model.named_modules():
            if isinstance(part, torch.nn.Dropout) and (name == "dropout" or name[-1].isdigit()):
                assert part.p == 0.1
                part.p = 0.0
        logits = model.train()(expected["source"], expected["target"])
        torch.testing.assert_close(logits, expected["logits"], rtol=0, atol=1e-5)
