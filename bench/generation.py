"""Times a published GPT-2 or BART beside `transformers` and CTranslate2, all in float32.

    ./run build release gradus_cli gradus-bench-generation
    PYTHON bench/generation.py FOLDER [--tokens N] [--rounds N] [--peers NAME,...]

PYTHON needs torch, transformers and ctranslate2. CTranslate2's conversion of the model is kept in
build/ctranslate2/, and is not timed. Each figure is the median over the rounds, in fresh processes:

    first token   from starting the command until it prints a token, after a short prompt; the
                  same program has just run, so its files are in the system's cache
    load          the model and the tokenizer, after the imports
    prompt        reading the long text below and writing one token, the second time
    tokens/s      the tokens after that one, under the folder's own settings (BART has 4 beams)
    memory        the peak, over the size of model.safetensors
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parent.parent / "build"
SHORT_TEXT = "The meaning of life is"
LONG_TEXT = (
    "The town council of Eastbridge voted on Tuesday to replace its century-old river crossing, "
    "after engineers found deep cracks in two of its five stone arches. The new bridge will cost "
    "18 million pounds and take three years to build. Shopkeepers on the south bank, who lost a "
    "third of their trade when lorries were banned from the crossing last spring, welcomed the "
    "decision. But a group of residents has collected 4,000 signatures against it, and says that "
    "the old bridge could be repaired for half the price. The mayor said that a free ferry would "
    "run every ten minutes during the work, and that stones from the old arches would be used to "
    "build a riverside garden. Work is due to begin in March, once the winter floods have passed."
)

Writer = Callable[[str, int], object]  # writes exactly so many tokens for a text


def converted_folder(folder: Path) -> Path:
    return BUILD / "ctranslate2" / folder.resolve().name


def load_transformers(folder: Path, settings: dict[str, Any]) -> tuple[Writer, float]:
    from transformers import AutoTokenizer, BartForConditionalGeneration, GPT2LMHeadModel

    start = time.perf_counter()
    tokenizer = AutoTokenizer.from_pretrained(folder)
    is_bart = "decoder_start_token_id" in settings
    model = (BartForConditionalGeneration if is_bart else GPT2LMHeadModel).from_pretrained(folder)

    def write(text: str, tokens: int) -> object:
        inputs = tokenizer(text, return_tensors="pt")
        return model.generate(**inputs, max_new_tokens=tokens, min_new_tokens=tokens)

    return write, time.perf_counter() - start


def load_ctranslate2(folder: Path, settings: dict[str, Any]) -> tuple[Writer, float]:
    for unneeded in ("torch", "transformers"):  # its converters would import them, slowly
        sys.modules[unneeded] = None  # type: ignore[assignment]
    import ctranslate2
    from tokenizers import Tokenizer

    start = time.perf_counter()
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    is_bart = "decoder_start_token_id" in settings
    model = (ctranslate2.Translator if is_bart else ctranslate2.Generator)(
        str(converted_folder(folder)), compute_type="float32", intra_threads=os.cpu_count()
    )

    def write(text: str, tokens: int) -> object:
        batch = [tokenizer.encode(text).tokens]
        if not is_bart:
            return model.generate_batch(
                batch, max_length=tokens, min_length=tokens, include_prompt_in_result=False
            )
        return model.translate_batch(
            batch,
            beam_size=settings.get("num_beams", 1),
            no_repeat_ngram_size=settings.get("no_repeat_ngram_size", 0),
            max_decoding_length=tokens,
            min_decoding_length=tokens,
        )

    return write, time.perf_counter() - start


LOADERS = {"transformers": load_transformers, "ctranslate2": load_ctranslate2}


def be_peer(peer: str, folder: Path, tokens: int) -> None:
    settings = json.loads((folder / "generation_config.json").read_text())
    write, load = LOADERS[peer](folder, settings)
    write(SHORT_TEXT, 1)
    print("first token", flush=True)
    if tokens == 1:
        return
    seconds = []
    for count in (1, 1, tokens):
        start = time.perf_counter()
        write(LONG_TEXT, count)
        seconds.append(time.perf_counter() - start)
    print(load, *seconds[1:])


def run(command: list[object]) -> tuple[float, str, float]:
    """The seconds until the command's first line, its last line, and its peak bytes."""
    start = time.perf_counter()
    with subprocess.Popen([str(w) for w in command], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        lines = [process.stdout.readline()]
        first_line = time.perf_counter() - start
        lines += process.stdout.readlines()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed")
    return first_line, lines[-1], usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def measure(name: str, folder: Path, tokens: int) -> list[float]:
    if name == "gradus":
        programs = BUILD / "release/bin"
        start: list[object] = [programs / "gradus", "predict", folder, SHORT_TEXT]
        start += ["--max-tokens", 1]
        timing = [programs / "gradus-bench-generation", folder, LONG_TEXT, tokens]
    else:
        peer = [sys.executable, __file__, folder, "--be", name, "--tokens"]
        start, timing = [*peer, 1], [*peer, tokens]
    _, line, peak = run(timing)
    first = run(start)[0]
    load, prompt, whole = map(float, line.split())
    weights = (folder / "model.safetensors").stat().st_size
    return [first, load, prompt, (tokens - 1) / (whole - prompt), peak / weights]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tokens", type=int, default=64)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", default=",".join(LOADERS))
    parser.add_argument("--be", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.be:
        return be_peer(options.be, options.folder, options.tokens)

    if options.tokens < 2:
        parser.error("--tokens must be at least 2")
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    os.environ["TRANSFORMERS_VERBOSITY"] = "error"
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    names = ["gradus", *filter(None, options.peers.split(","))]
    converted = converted_folder(options.folder)
    if "ctranslate2" in names and not converted.exists():
        converter = Path(sys.executable).with_name("ct2-transformers-converter")
        subprocess.run(
            [converter, "--model", options.folder, "--output_dir", converted], check=True
        )

    rounds = [
        {name: measure(name, options.folder, options.tokens) for name in names}
        for _ in range(options.rounds)
    ]
    print("| | first token, s | load, s | prompt, s | tokens/s | memory |\n" + "|---" * 6 + "|")
    for name in names:
        columns = zip(*(one[name] for one in rounds), strict=True)
        print("|", " | ".join([name, *(f"{statistics.median(c):.3g}" for c in columns)]), "|")


if __name__ == "__main__":
    main()
