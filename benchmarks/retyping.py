"""The same text, typed another way, with its entities moved along."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from sie.data.corpus import Corpus
from sie.kernels.arrays import offsets_of

Edit = tuple[int, int, str]
Step = Callable[[str], Iterator[Edit]]
WIDTH = 66
LETTER = r"[^\W\d_]"


def substituted(pattern: str, new: str | Callable[[str], str]) -> Step:
    def edits(text: str) -> Iterator[Edit]:
        for found in re.finditer(pattern, text):
            yield *found.span(), new if isinstance(new, str) else new(found[0])

    return edits


def wrapped(text: str, hyphenate: bool = False) -> Iterator[Edit]:
    """Fills lines of WIDTH. A word is hyphenated wherever three letters go on each line."""
    line = 0
    for word in re.finditer(r"\S+", text):
        start, end = word.span()
        line = start if text[start - 1] == "\n" else line
        if end - line > WIDTH and start > line:
            cuts = range(line + WIDTH - 1, start + 2, -1) if hyphenate else ()
            cut = next((at for at in cuts if text[at - 3 : at + 3].isalpha()), None)
            yield (cut, cut, "-\n") if cut else (start - 1, start, "\n")
            line = cut or start


CHANGES: dict[str, list[Step]] = {
    "lower case": [substituted(LETTER, str.lower)],
    "CAPITALS": [substituted(LETTER, str.upper)],
    "Every Word Capitalised": [substituted(rf"(?<![\w']){LETTER}", str.upper)],
    "Respelt": [
        substituted(r"(?<=\b\w\w)(?=\w)", "\N{ZERO WIDTH SPACE}"),
        substituted(r"(?<=\w{3})(?=\w\w\b)", "\N{SOFT HYPHEN}"),
        substituted(r"[^\0-\x7f]", partial(unicodedata.normalize, "NFD")),
        *(substituted(*pair) for pair in [("fi", "ﬁ"), (r'"(?=\w)', "“"), ('"', "”"), ("'", "’")]),
        substituted("-", "\N{NON-BREAKING HYPHEN}"),
    ],
    "No space after stops": [substituted(r"(?<=[.!?]) ", "")],
    "Wrapped": [wrapped],
    "Wrapped, hyphenated": [partial(wrapped, hyphenate=True)],
    "Wrapped, double-spaced": [wrapped, substituted(r"\n(?!\Z)", "\n\n")],
    "Wrapped, quoted": [wrapped, substituted(r"(?m)^(?!\Z)", "> ")],
}


def retyped(corpus: Corpus, *steps: Step) -> Corpus:
    for step in steps:
        corpus = _edited(corpus, step)
    return corpus


def _edited(corpus: Corpus, step: Step) -> Corpus:
    """An insertion at an entity's edge stays outside it."""
    texts, edits = [], [(0, 0, "")]
    for first, text in zip(corpus.offsets.tolist(), corpus.texts(), strict=False):
        parts, done = [], 0
        for start, end, new in step(text):
            parts += [text[done:start], new]
            edits.append((first + start, first + (done := end), new))
        texts.append("".join([*parts, text[done:]]))
    starts, ends, _ = zip(*edits, strict=True)
    shift, spans = offsets_of([len(new) - (b - a) for a, b, new in edits]), corpus.spans
    start = spans.start + shift[np.searchsorted(ends, spans.start, "right")]
    end = spans.end + shift[np.searchsorted(starts, spans.end)]
    return replace(Corpus.from_texts(texts), spans=replace(spans, start=start, end=end))
