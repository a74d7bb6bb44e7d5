"""Checks real Hugging Face folders against `transformers`: ids, logits and decoded text.

./run build release gradus_cli family_probe
python tests/family/compare_pretrained.py FOLDER...    # torch, transformers 5
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "bench"))
from generation import LONG_TEXT, SHORT_TEXT  # noqa: E402

PROGRAMS = ROOT / "build/release/bin"
AWKWARD_TEXT = "Zoë didn't   order the café's 猫 🙂 soup."


def predict(folder: str, text: str, *options: str) -> str:
    command = [str(PROGRAMS / "gradus"), "predict", folder, text, *options]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout[:-1]


def logits_agree(folder: str, model: Any, tokenizer: Any, text: str) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        path = scratch + "/logits.safetensors"
        subprocess.run([PROGRAMS / "family_probe", folder, text, path], check=True)
        ours = load_file(path)
        ids = tokenizer(text, return_tensors="pt").input_ids
        if ours["ids"].tolist() != ids.tolist():
            print(f"  DIFFERENT ids for {text!r}")
            return False
        target = {"decoder_input_ids": ids} if model.config.is_encoder_decoder else {}
        gap = float((model(ids, **target).logits - ours["logits"]).abs().max())
    print(f"  {ids.numel()} tokens: the logits differ by at most {gap:.1e}")
    return gap < 1e-3


def texts_agree(what: str, ours: str, theirs: str) -> bool:
    verdict = "the same" if ours == theirs else f"DIFFERENT from {theirs!r}"
    print(f"  {what}: {verdict}: {ours!r}")
    return ours == theirs


def answers_agree(folder: str, model: Any, tokenizer: Any) -> list[bool]:
    if model.config.model_type == "bert":
        text = "The capital of France is [MASK]."
        ids = tokenizer(text, return_tensors="pt").input_ids
        word = tokenizer.decode(model(ids).logits[ids == tokenizer.mask_token_id].argmax())
        return [texts_agree("filled", predict(folder, text), text.replace("[MASK]", word))]

    is_bart = model.config.is_encoder_decoder
    text = LONG_TEXT if is_bart else SHORT_TEXT
    settings, options = ({}, []) if is_bart else ({"max_new_tokens": 30}, ["--max-tokens", "30"])
    results = []
    for beams in (1, 4):
        ids = model.generate(**tokenizer(text, return_tensors="pt"), num_beams=beams, **settings)
        theirs = tokenizer.decode(ids[0], skip_special_tokens=True)
        ours = predict(folder, text, "--beam", str(beams), *options)
        results.append(texts_agree(f"--beam {beams}", ours, theirs))
    return results


def agrees(folder: str) -> bool:
    print(folder, flush=True)
    architecture = transformers.AutoConfig.from_pretrained(folder).architectures[0]
    model = getattr(transformers, architecture).from_pretrained(folder).eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    results = [logits_agree(folder, model, tokenizer, t) for t in (AWKWARD_TEXT, LONG_TEXT)]
    return all(results + answers_agree(folder, model, tokenizer))


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    failed = [folder for folder in sys.argv[1:] if not agrees(folder)]
    sys.exit(f"different: {', '.join(failed)}" if failed else 0)
