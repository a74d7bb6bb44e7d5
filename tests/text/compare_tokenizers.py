"""Compares Gradus with Hugging Face's `tokenizers`: ids, decoded text and CPU time on one thread.

    cmake --build --preset release --target text_probe
    python tests/text/compare_tokenizers.py build/release/bin/text_probe CORPUS.txt [MODEL ...]

CORPUS.txt is any UTF-8 text. Each MODEL is a downloaded folder with a tokenizer.json. Each kind
of tokenizer that Gradus trains is also trained on the corpus and compared.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from awkward import SENTENCES, mixtures
from tokenizers import Tokenizer

AWKWARD = SENTENCES + mixtures(5000, seed=1)
SILENT = {"<pad>", "<s>", "</s>", "[PAD]", "[CLS]", "[SEP]", "<|endoftext|>"}
STAND_INS = {"<unk>", "<mask>", "[MASK]"}  # Gradus decodes these with a space in front


def probe(program: Path, arguments: list[str], texts: list[str]) -> Any:
    command = [str(program), *arguments, "/dev/stdin"]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))


def decodes_alike(theirs: Any, ids: list[int], decoded: str) -> bool:
    shown = [i for i in ids if theirs.id_to_token(i) not in SILENT]
    if any(theirs.id_to_token(i) in STAND_INS for i in shown):
        return True
    # Version 1.0 keeps the space that a tokenizer trained by Gradus puts in front.
    return theirs.decode(shown, skip_special_tokens=False) in (decoded, " " + decoded)


def compare(program: Path, name: str, path: Path, corpus: list[str]) -> bool:
    start = time.process_time()
    theirs = Tokenizer.from_file(str(path))
    if hasattr(theirs, "compile"):  # from version 1.0
        theirs = theirs.compile()
    loaded = time.process_time()
    getattr(theirs, "encode_batch_fast", theirs.encode_batch)(corpus)
    encoded = time.process_time()
    timed = probe(program, ["encode", str(path)], corpus)

    texts = AWKWARD + corpus
    ours = probe(program, ["encode", str(path)], texts)
    differences = []
    for text, ids, decoded in zip(texts, ours["ids"], ours["decoded"], strict=True):
        if ids != list(theirs.encode(text).ids) or not decodes_alike(theirs, ids, decoded):
            differences.append(text)
    print(
        f"{name:20} {len(differences)} of {len(texts)} texts differ;"
        f" load {timed['load_seconds'] * 1000:.0f} ms (theirs {(loaded - start) * 1000:.0f}),"
        f" encode {timed['encode_seconds'] * 1000:.0f} ms (theirs {(encoded - loaded) * 1000:.0f})"
    )
    for text in sorted(differences, key=len)[:3]:
        print(f"    {text!a}")
    return not differences


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probe", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("models", type=Path, nargs="*")
    arguments = parser.parse_args()
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    corpus = arguments.corpus.read_text(encoding="utf-8").splitlines()

    results = [
        compare(arguments.probe, model.name, model / "tokenizer.json", corpus)
        for model in arguments.models
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tokenizer.json"
        for kind in ("bpe", "words", "characters"):
            for extra in ("special", "mask"):
                trained = probe(arguments.probe, ["train", kind, "8000", extra], corpus + SENTENCES)
                path.write_text(json.dumps(trained), encoding="utf-8")
                results.append(compare(arguments.probe, f"{kind}, {extra}", path, corpus))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
