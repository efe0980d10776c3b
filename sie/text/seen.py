"""What a model remembers of its training data: the names, and the annotated documents.

Each is the CRC-32 of its text without white space, which a column file does not keep. So a new
one passes for one of `n` seen ones with a chance of `n` in four billion.
"""

import zlib
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import Spans
from sie.kernels.jit import Array
from sie.support import store
from sie.text.normalising import normal

_SPACES = b" \t\n\r\f\v"
_LONGEST = 300
"""Characters of a name that count. Without a limit, nested spans would take quadratic time."""


class Seen(NamedTuple):
    """Distinct uint32 keys."""

    names: Array
    documents: Array

    @classmethod
    def of(cls, corpus: Corpus) -> "Seen":
        """A document that is not wholly annotated is left out, though its names count."""
        stretches = unknown.sure(corpus.unknown)
        stretches = stretches.take(unknown.is_any(stretches))
        # Where marked and unmarked files were joined, either kind of row may be a document.
        levels = [corpus.offsets] + [row_edges(corpus)] * _is_unmarked(corpus)
        keys = [row_keys(corpus.text, at)[~unknown.touched(stretches, at)] for at in levels]
        return cls(np.empty(0, np.uint32), np.unique(np.concatenate(keys))).with_names(corpus)

    def with_names(self, corpus: Corpus) -> "Seen":
        keys = _name_keys(set(_names(corpus.text, corpus.spans)))
        return self._replace(names=np.union1d(self.names, keys))

    def is_new(self, text: str, spans: Spans) -> Array:
        """A flag a span: was its name no entity in training, in any case and with any label?"""
        return ~np.isin(_name_keys(_names(text, spans)), self.names)

    def state(self) -> store.State:
        return self._asdict()

    @classmethod
    def restore(cls, state: store.State) -> "Seen":
        return cls(*(store.array(state[name], np.uint32, None) for name in cls._fields))


def row_edges(corpus: Corpus) -> Array:
    """Where the documents begin and end. Where a column file marks none, each sentence is one."""
    return corpus.sentence_offsets() if _is_unmarked(corpus) else corpus.offsets


def row_keys(text: str, edges: Array) -> Array:
    return _keys(text[a:b] for a, b in pairwise(edges.tolist()))


def _is_unmarked(corpus: Corpus) -> bool:
    return corpus.tokens is not None and not corpus.tokens.marked


def _names(text: str, spans: Spans) -> list[str]:
    ends = np.minimum(spans.end, spans.start + _LONGEST)
    return [text[a:b] for a, b in zip(spans.start.tolist(), ends.tolist(), strict=True)]


def _name_keys(names: Iterable[str]) -> Array:
    return _keys("".join(normal(name).casefold().split()) for name in names)


def _keys(texts: Iterable[str]) -> Array:
    encoded = (text.encode(errors="surrogatepass").translate(None, _SPACES) for text in texts)
    return np.fromiter(map(zlib.crc32, encoded), np.uint32)
