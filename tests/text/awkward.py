"""Texts on which tokenizers and BLEU tend to go wrong, for the scripts that ask their peers."""

import random

SENTENCES = [
    "",
    " ",
    "Hello, world!",
    " leading and trailing ",
    "runs   of \t spaces \n\n and\r\nlines\u00a0\u3000here  ",
    "I'm sure they've said it's Tom's, we'll see; DON'T 'tis ''s don’t",
    "Café naïve Ångström İstanbul ΟΔΟΣ straße",
    "Cafe\u0301 A\u030angstro\u0308m \u212b \u1112\u1161\u11ab",
    "emoji 🙂👍🏽 👩\u200d💻 🇩🇪 ❤\ufe0f",
    "我喜欢学习中文。“你好”，他说…",
    "日本語のテキスト 한국어 हिन्दी भाषा ภาษาไทย العربية",
    "3.14 1,000 3-4 ½ x² $5 a+b=c e.g. well-known end.",
    "The [MASK] sat on the [MASK].",
    "[MASK] first, ([MASK]) un[MASK]ed [MASK][MASK]   [MASK] [mask]",
    "<s>a</s> <pad> <unk>  <mask> b<|endoftext|>c [CLS] [SEP] [PAD] [UNK]",
    "control \x00\x07\x1b[31m\x1c\x7f\x85\u200b\u00ad\ufeff\ufffd\ue000 codes",
    "&quot;a&quot; &amp;lt; b &gt; <skipped> hy-\nphen",
    "a" * 100 + " " + "b" * 101,
]


def mixtures(count: int, seed: int) -> list[str]:
    """Random scraps of SENTENCES, joined."""
    generator = random.Random(seed)

    def scrap() -> str:
        sentence = generator.choice(SENTENCES)
        start = generator.randint(0, len(sentence))
        return sentence[start : start + generator.randint(1, 12)]

    return ["".join(scrap() for _ in range(generator.randint(1, 6))) for _ in range(count)]
