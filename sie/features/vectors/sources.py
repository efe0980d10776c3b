"""Reads pretrained input embeddings: a Hugging Face model or folder, or a word2vec text file."""

import gzip
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sie.errors import SieError
from sie.kernels.characters import code_points
from sie.kernels.jit import Array

MAX_PIECES = 260_000
"""Only so many are read. The sources list the most frequent first."""
_LETTERS = 0x2000
_TENSORS = ("word_embeddings", "wte", "shared", "embed_tokens", "embed_in", "embeddings")


class Embeddings(NamedTuple):
    """A row of `matrix` a piece. The other fields are as in `Vectors`."""

    pieces: list[str]
    matrix: Array
    letters: Array
    split: bool


def read_word2vec(path: Path) -> Embeddings:
    """A word and its numbers a line, with or without the line of counts on top."""
    words: list[str] = []
    rows: list[Array] = []
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        for number, line in enumerate(file, 1):
            fields = line.removeprefix(b"\xef\xbb\xbf").split()
            if not fields or (not rows and len(fields) == 2 and fields[0].isdigit()):
                continue
            width = len(rows[0]) if rows else len(fields) - 1
            try:
                words.append(b" ".join([b"", *fields[:-width]]).decode())
                rows.append(np.array(fields[-width:], np.float32))
                if len(fields) <= width or width < 2 or not np.isfinite(rows[-1]).all():
                    raise ValueError
            except ValueError:
                raise SieError(
                    f"{path}:{number}: is not a word and its vector. Give word2vec's text format "
                    "in UTF-8: a word a line, then as many numbers as on every other line."
                ) from None
            if len(words) == MAX_PIECES:
                break
    if len(rows) < 2:
        raise SieError(f"{path}: has fewer than 2 vectors. Give a file in word2vec's text format.")
    return Embeddings(words, np.array(rows), code_points(""), False)


def read_pretrained(name: str) -> Embeddings:
    """From a folder, or else from the Hugging Face model of that name."""
    try:
        from safetensors import SafetensorError
        from tokenizers import Tokenizer

        fetch = _fetcher(name)
    except ImportError as error:
        raise SieError(
            f"{name}: reading a pretrained model needs {error.name}. "
            "Install sie with its `vectors` extra."
        ) from None
    try:
        tokeniser = Tokenizer.from_file(str(fetch("tokenizer.json"))).compile()
        matrix = _input_embeddings(fetch)
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise SieError(
            f"{name}: cannot be read as vectors ({str(error).strip().splitlines()[0]}). "
            "Give a word2vec text file, or a Hugging Face name or folder that has "
            "tokenizer.json and model.safetensors."
        ) from None

    def ids(text: str) -> list[int]:
        return list(tokeniser.encode(text, add_special_tokens=False).ids)

    # Decoded after a word, a piece of any kind of tokeniser shows its text, and a space if it
    # starts a word.
    lead = ids("a")
    skip = len(tokeniser.decode(lead))
    count = min(tokeniser.get_vocab_size(), len(matrix), MAX_PIECES)
    pieces = [tokeniser.decode([*lead, piece])[skip:] for piece in range(count)]
    letters = np.arange(_LETTERS, dtype=np.uint32)
    for code in range(_LETTERS):
        if chr(code).isalpha() and len(normal := tokeniser.decode(ids(chr(code))).strip()) == 1:
            letters[code] = ord(normal)
    return Embeddings(pieces, matrix[:count], letters, True)


def _fetcher(name: str) -> Callable[[str], Path]:
    if Path(name).is_dir():
        return Path(name).joinpath
    from huggingface_hub import hf_hub_download

    return lambda file: Path(hf_hub_download(name, file))


def _input_embeddings(fetch: Callable[[str], Path]) -> Array:
    from safetensors import safe_open

    def chosen(names: Any) -> str:
        for ending in _TENSORS:
            for tensor in sorted(names):
                if tensor.removesuffix(".weight").split(".")[-1] == ending:
                    return tensor
        raise ValueError("none of its tensors is named as input embeddings")

    try:
        file: Any = safe_open(fetch("model.safetensors"), "np")
    except OSError as whole_missing:
        try:
            shards = json.loads(fetch("model.safetensors.index.json").read_bytes())["weight_map"]
        except OSError:
            raise whole_missing from None
        file = safe_open(fetch(shards[chosen(shards)]), "np")
    return file.get_tensor(chosen(file.keys()))
