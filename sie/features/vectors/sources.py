"""Reads pretrained input embeddings: a Hugging Face model or folder, or a word2vec text file."""

import codecs
import gzip
import logging
import zlib
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sie.errors import SieError
from sie.features.pretrained import Pretrained, needing
from sie.kernels.characters import code_points
from sie.kernels.jit import Array

log = logging.getLogger(__name__)

MAX_PIECES = 260_000
"""Only so many are read where the most frequent come first, as they usually do."""
MAX_ALPHABETIC = 3_000_000
"""A file in alphabetical order is read whole, up to so many words."""
_ALPHABETIC_SHARE = 0.9  # of neighbours in rising order; it is about half in any other order
_LETTERS = 0x2000
_TENSORS = (
    *("word_embeddings", "tok_embeddings", "wte", "shared", "embed_tokens", "embed_in"),
    *("embeddings", "embedding"),
)


class Embeddings(NamedTuple):
    """A row of `matrix` a piece. The other fields are as in `Vectors`."""

    pieces: list[str]
    matrix: Array
    letters: Array
    split: bool


def read_word2vec(path: Path) -> Embeddings:
    """A word and its numbers a line, with or without the line of counts on top."""
    rest = _entries(path)
    entries = list(islice(rest, MAX_PIECES))
    if len(entries) < 2:
        raise SieError(f"{path}: has fewer than 2 vectors. Give a file in word2vec's text format.")
    if _is_alphabetic([word for word, _ in entries]):
        entries += islice(rest, MAX_ALPHABETIC - len(entries))
        if next(rest, None):
            raise SieError(
                f"{path}: has over {MAX_ALPHABETIC:,} words, in alphabetical order. "
                "Put the most frequent first, or leave out the rare ones."
            )
    elif next(rest, None):
        _note_the_cut(str(path))
    words, rows = zip(*entries, strict=True)
    return Embeddings(list(words), np.array(rows), code_points(""), False)


def _entries(path: Path) -> Iterator[tuple[str, Array]]:
    width = 0
    for number, line in enumerate(_lines(path), 1):
        fields = line.removeprefix(codecs.BOM_UTF8).split()
        if not fields or (not width and len(fields) == 2 and fields[0].isdigit()):
            continue
        width = width or len(fields) - 1
        spelling = b" ".join([b"", *fields[:-width]])
        try:
            word, size = codecs.utf_8_decode(spelling, "strict", False)
            row = np.array(fields[-width:], np.float32)
            if len(fields) <= width or width < 2 or not np.isfinite(row).all():
                raise ValueError
        except ValueError:
            raise SieError(
                f"{path}:{number}: is not a word and its vector. Give word2vec's text format "
                "in UTF-8: a word a line, then as many numbers as on every other line."
            ) from None
        if size == len(spelling):  # word2vec cuts long words by bytes, even inside a character.
            yield word, row


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield from file
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise SieError(f"{path}: is truncated or is not a gzip file. Download it again.") from None


def _is_alphabetic(words: list[str]) -> bool:
    rising = sum(a <= b or a.lower() <= b.lower() for a, b in pairwise(words))
    return rising >= _ALPHABETIC_SHARE * (len(words) - 1)


def _note_the_cut(name: str) -> None:
    log.warning(f"{name}: Only the first {MAX_PIECES:,} entries are used, as the most frequent.")


def read_pretrained(model: Pretrained) -> Embeddings:
    with needing("vectors", model.name):
        folder = _static_folder(model)
        tokeniser, matrix = model.tokeniser(folder), _input_embeddings(model, folder)

    def ids(text: str) -> list[int]:
        return list(tokeniser.encode(text, add_special_tokens=False).ids)

    count = min(tokeniser.get_vocab_size(), len(matrix))
    if count > MAX_PIECES:
        _note_the_cut(model.name)
        count = MAX_PIECES
    # Decoded after a word, a piece of any kind of tokeniser shows its text, and a space if it
    # starts a word.
    lead = ids("a")
    skip = len(tokeniser.decode(lead))
    pieces = [tokeniser.decode([*lead, piece])[skip:] for piece in range(count)]
    letters = np.arange(_LETTERS, dtype=np.uint32)
    for code in range(_LETTERS):
        if chr(code).isalpha() and len(normal := tokeniser.decode(ids(chr(code))).strip()) == 1:
            letters[code] = ord(normal)
    return Embeddings(pieces, matrix[:count], letters, True)


def _static_folder(model: Pretrained) -> str:
    """A static sentence-transformers model may keep its files in a folder of their own."""
    folder = "0_StaticEmbedding/"
    return folder if not model.has_tensors() and model.file(f"{folder}model.safetensors") else ""


def _input_embeddings(model: Pretrained, folder: str) -> Array:
    tensors = model.tensors(folder)
    name = tensors.named(*(name + suffix for name in _TENSORS for suffix in (".weight", "")))
    if not name or (matrix := tensors.read(name)).ndim != 2:
        raise model.refusal("None of its tensors is named as input embeddings. Use another model.")
    if "mapping" in tensors.homes:  # In model2vec, several pieces may share a row.
        mapping = tensors.read("mapping")
        if mapping.dtype.kind == "f" or not 0 <= mapping.min() <= mapping.max() < len(matrix):
            raise model.refusal("Its mapping names rows that it lacks. Download or save it again.")
        matrix = matrix[mapping]
    return matrix
