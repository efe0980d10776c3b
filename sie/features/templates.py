"""The feature extractor: a template joins attributes of tokens at fixed distances into one key."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sie.data.tokens import Tokens
from sie.kernels.arrays import offsets_of
from sie.kernels.hashing import KeyIndex, mix, name_key
from sie.kernels.jit import Array, kernel
from sie.support import store

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Template = tuple[tuple[str, int], ...]
"""Attributes with their distances: `(("lower", -1), ("lower", 0))` is the bigram that ends here."""

EDGE = np.uint64(2)
"""Any attribute's value outside the sentence."""
NO_TOKEN_TABLE = np.empty((0, 0), np.uint64)
_CHUNK = 8192
_NO_SALT = np.uint64(0)


class _Parts(NamedTuple):
    """Template `t` joins the parts `offsets[t]:offsets[t + 1]` to the key `seeds[t]`.

    A part reads a `column` of the word table, or past its end of the token table, `shift` away.
    """

    seeds: Array
    offsets: Array
    column: Array
    shift: Array


class Templates:
    """Templates over two tables of uint64 attributes: a row a distinct word, and a row a token.

    `word_attributes` and `token_attributes` name the tables' columns. The value 0 means that a
    token lacks an attribute, and so has no feature from the templates that use it.
    """

    def __init__(
        self,
        templates: Sequence[Template],
        word_attributes: Sequence[str],
        token_attributes: Sequence[str] = (),
        salt: np.uint64 = _NO_SALT,
    ) -> None:
        """A `salt` makes the keys unlike those of the same templates read at another place."""
        columns = [*word_attributes, *token_attributes]
        store.require(all(name in columns for template in templates for name, _ in template))
        self.templates = tuple(templates)
        parts = [part for template in templates for part in template]
        self._parts = _Parts(
            np.array([name_key(repr(template)) for template in templates], np.uint64) ^ salt,
            offsets_of([len(template) for template in templates]),
            np.array([columns.index(name) for name, _ in parts], np.int64),
            np.array([shift for _, shift in parts], np.int64),
        )

    def __len__(self) -> int:
        return len(self.templates)

    def keys(
        self, tokens: Tokens, at: Array, word_table: Array, token_table: Array = NO_TOKEN_TABLE
    ) -> Array:
        """uint64 [at, templates] for the tokens `at`, which are int64 and rising; 0 for none."""
        return _keys(self._parts, tokens.words.ids, tokens.sentences, at, word_table, token_table)

    def chunks(
        self,
        number: Callable[[Array], Array],
        tokens: Tokens,
        at: Array,
        word_table: Array,
        token_table: Array = NO_TOKEN_TABLE,
    ) -> Iterator[Array]:
        """int32 [some of at, templates], numbered by a KeyIndex's `add` or `find`; -1 for none."""
        for first in range(0, max(len(at), 1), _CHUNK):
            yield number(self.keys(tokens, at[first : first + _CHUNK], word_table, token_table))

    def matrix(
        self,
        index: KeyIndex,
        tokens: Tokens,
        at: Array,
        word_table: Array,
        token_table: Array = NO_TOKEN_TABLE,
    ) -> "csr_array":
        """A binary matrix with a row a token. New features are added to `index`."""
        from scipy.sparse import csr_array

        lengths, columns = [], []
        for chunk in self.chunks(index.add, tokens, at, word_table, token_table):
            present = chunk >= 0
            lengths.append(present.sum(axis=1))
            columns.append(chunk[present])
        indices, rows = np.concatenate(columns), offsets_of(np.concatenate(lengths))
        rows = rows.astype(np.int32) if len(indices) < 2**31 else rows
        return csr_array((np.ones(len(indices), bool), indices, rows), (len(at), len(index)))


@kernel
def _keys(
    parts: _Parts, ids: Array, sentences: Array, at: Array, word_table: Array, token_table: Array
) -> Array:
    seeds, offsets, columns, shifts = parts
    keys = np.empty((len(at), len(seeds)), np.uint64)
    width, sentence = word_table.shape[1], 0
    if len(at):  # Bisect to the first sentence, so that many short calls stay linear.
        high = len(sentences) - 1
        while high - sentence > 1:
            middle = (sentence + high) // 2
            sentence, high = (middle, high) if sentences[middle] <= at[0] else (sentence, middle)
    for row in range(len(at)):
        while sentences[sentence + 1] <= at[row]:
            sentence += 1
        first, last = sentences[sentence], sentences[sentence + 1]
        for template in range(len(seeds)):
            key = seeds[template]
            for part in range(np.uint64(offsets[template]), np.uint64(offsets[template + 1])):
                column, token = columns[part], at[row] + shifts[part]
                if not first <= token < last:
                    value = EDGE
                elif column < width:
                    value = word_table[np.uint64(ids[np.uint64(token)]), np.uint64(column)]
                else:
                    value = token_table[np.uint64(token), np.uint64(column - width)]
                if value == 0:
                    key = np.uint64(0)
                    break
                key = mix(key, value)
            keys[row, template] = key
    return keys
