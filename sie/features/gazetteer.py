"""Lists of names, and where they occur in tokens, whatever the spacing and letter case.

A name is its characters in lower case, less white space. Its hash is a polynomial in them, so that
of a run of tokens follows from those of its words. Model files hold these hashes, not the names.
"""

import os
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.errors import SieError
from sie.features.name_index import LABEL_BITS, LABEL_MASK, NameIndex, first_entry
from sie.kernels.arrays import offsets_of
from sie.kernels.characters import KINDS, LOWER_CASE, SPACE, code_points, describe
from sie.kernels.hashing import BASE, mix
from sie.kernels.jit import Array, inline, kernel
from sie.kernels.matching import DEAD_END, NO_MATCH, Matches, longest_matches
from sie.support import store
from sie.support.files import PathLike, read_utf8
from sie.text.normalising import normal

_HEAD_SIZE = np.uint64(8)  # characters
_BYTE_BITS, _BYTE_MASK = np.uint64(8), np.uint64(0xFF)
_FAR = 255  # a reach of this many characters or more
_QUOTED = re.compile(r'"(?:[^"]|"")+"')
_COLUMNS = re.compile(rf'(?:{_QUOTED.pattern}|[^",;\t]*)[,;\t]')
_FINAL_SIGMA, _SIGMA = ord("ς"), ord("σ")

_POLYNOMIAL, _POWER, _LENGTH, _HEAD = _SUMS = (0, 1, 2, 3)
"""The columns of a string's sums: the power is the base to the length, and the head has the low
byte of each of its first characters."""


def read_names(path: PathLike) -> list[str]:
    """The names in a UTF-8 file, one a line."""
    text = read_utf8(path, "Save it as UTF-8, with a name a line.")
    if not text.strip():
        raise SieError(f"{path}: has no names. Give a file with a name a line.")
    names = list(filter(None, map(str.strip, text.splitlines())))
    if os.fspath(path).lower().endswith((".csv", ".tsv")) and all(map(_COLUMNS.match, names)):
        raise SieError(f"{path}: has several columns. Save the column of names alone.")
    return list(map(_unquoted, names)) if '"' in text else names


def _unquoted(name: str) -> str:
    """Spreadsheets put quotation marks around a name that holds one, or a comma."""
    return name[1:-1].replace('""', '"') if _QUOTED.fullmatch(name) else name


class Gazetteer:
    """`reach` gives, by the hash of 8 first characters, the length of the longest name with them.

    `longest` is that of all names.
    """

    def __init__(
        self, labels: tuple[str, ...], index: NameIndex, reach: Array, longest: int
    ) -> None:
        self.labels, self.entries, self.reach, self.longest = labels, index.entries, reach, longest
        self._index = index

    @classmethod
    def of(cls, names_by_label: Mapping[str, Sequence[str]]) -> "Gazetteer":
        labels = tuple(sorted(names_by_label))
        lists = [names_by_label[label] for label in labels]
        names = list(map(normal, chain.from_iterable(lists)))
        sums = _sums_of(code_points("".join(names)), offsets_of(list(map(len, names))))
        return cls._of_sums(sums, np.repeat(np.arange(len(labels)), list(map(len, lists))), labels)

    @classmethod
    def of_spans(cls, tokens: Tokens, spans: TokenSpans) -> "Gazetteer":
        """The names that token spans cover, under their labels."""
        return cls._of_sums(_span_sums(tokens, spans.start, spans.end), spans.label, spans.labels)

    @classmethod
    def _of_sums(cls, sums: Array, label: Array, labels: tuple[str, ...]) -> "Gazetteer":
        reach = np.zeros(2 << len(sums).bit_length(), np.uint8)
        index = NameIndex.of(_entries(sums, label.astype(np.uint64), reach))
        return cls(labels, index, reach, int(sums[:, _LENGTH].max(initial=0)))

    def match(self, tokens: Tokens) -> TokenSpans:
        """The longest name at each place, from left to right, with a span for each of its labels.

        Spans lie within a sentence, and overlap only where they are the same.
        """
        words = tokens.words
        sums = _sums_of(words.vocabulary.chars, words.vocabulary.offsets)
        search = _Search(words.ids, sums, self.reach, self.longest, self._index)
        start, end, first = Matches.found_by(_match, search, tokens.sentences)
        row, label = _labels(self.entries, first)
        return TokenSpans(start[row], end[row], label, self.labels)

    def look_up(self, tokens: Tokens, start: Array, end: Array) -> tuple[Array, Array]:
        """Pairs of a row and a label, for the rows whose tokens `start:end` are a whole name."""
        first = np.empty(len(start), np.int64)
        _find_all(_span_sums(tokens, start, end), self._index, first)
        return _labels(self.entries, first)

    def state(self) -> store.State:
        return {name: value for name, value in vars(self).items() if name != "_index"}

    @classmethod
    def restore(cls, state: store.State) -> "Gazetteer":
        store.expect(state, labels=list[str], longest=int)
        labels = tuple(state["labels"])
        index = NameIndex.restore(state["entries"], len(labels))
        reach = store.array(state["reach"], np.uint8, None)
        store.require(len(reach).bit_count() == 1 and 0 <= state["longest"] < 2**62)
        return cls(labels, index, reach, int(state["longest"]))


def _sums_of(chars: Array, offsets: Array) -> Array:
    describe(chars)
    return _sums(chars, offsets, KINDS, LOWER_CASE)


def _span_sums(tokens: Tokens, start: Array, end: Array) -> Array:
    vocabulary = tokens.words.vocabulary
    return _joined(tokens.words.ids, start, end, _sums_of(vocabulary.chars, vocabulary.offsets))


@kernel
def _sums(chars: Array, offsets: Array, kinds: Array, lower_case: Array) -> Array:
    """uint64 [strings, _SUMS], for the strings `chars[offsets[i]:offsets[i + 1]]`."""
    sums = np.empty((len(offsets) - 1, len(_SUMS)), np.uint64)
    for string in range(len(sums)):
        total, power, length, head = np.uint64(0), np.uint64(1), np.uint64(0), np.uint64(0)
        for i in range(np.uint64(offsets[string]), np.uint64(offsets[string + 1])):
            if kinds[chars[i]] != SPACE:
                lower = lower_case[chars[i]]
                character = np.uint64(_SIGMA if lower == _FINAL_SIGMA else lower)
                total, power = total * BASE + character, power * BASE
                if length < _HEAD_SIZE:
                    head |= (character & _BYTE_MASK) << (length * _BYTE_BITS)
                length += np.uint64(1)
        sums[string, _POLYNOMIAL], sums[string, _POWER] = total, power
        sums[string, _LENGTH], sums[string, _HEAD] = length, head
    return sums


@inline
def _appended(
    total: np.uint64, length: np.uint64, head: np.uint64, sums: Array, word: np.uint64
) -> tuple[np.uint64, np.uint64, np.uint64]:
    """A string's polynomial, length and head once a word is appended."""
    more = sums[word, _HEAD] << (length * _BYTE_BITS) if length < _HEAD_SIZE else np.uint64(0)
    polynomial = total * sums[word, _POWER] + sums[word, _POLYNOMIAL]
    return polynomial, length + sums[word, _LENGTH], head | more


@kernel
def _joined(ids: Array, start: Array, end: Array, sums: Array) -> Array:
    """The sums of runs of tokens, less the power, from those of their words."""
    joined = np.zeros((len(start), len(_SUMS)), np.uint64)
    for row in range(len(start)):
        total = length = head = np.uint64(0)
        for token in range(start[row], end[row]):
            total, length, head = _appended(total, length, head, sums, np.uint64(ids[token]))
        joined[row, _POLYNOMIAL], joined[row, _LENGTH], joined[row, _HEAD] = total, length, head
    return joined


@kernel
def _entries(sums: Array, label: Array, reach: Array) -> Array:
    """The entries of the names that are not blank. Fills `reach`."""
    entries, count = np.empty(len(sums), np.uint64), 0
    for name in range(len(sums)):
        length = np.int64(sums[name, _LENGTH])
        if length:
            entries[count] = mix(sums[name, _POLYNOMIAL], length) << LABEL_BITS | label[name]
            count += 1
        if length >= np.int64(_HEAD_SIZE):
            slot = mix(sums[name, _HEAD], 0) & np.uint64(len(reach) - 1)
            reach[slot] = max(reach[slot], min(length, _FAR))
    return entries[:count]


@kernel
def _find_all(sums: Array, index: NameIndex, first: Array) -> None:
    for row in range(len(sums)):
        first[row] = first_entry(index, mix(sums[row, _POLYNOMIAL], sums[row, _LENGTH]))


class _Search(NamedTuple):
    """Each token's word id, the words' sums, and the gazetteer's tables."""

    ids: Array
    sums: Array
    reach: Array
    longest: int
    names: NameIndex


@kernel
def _match(search: _Search, sentences: Array, room: Matches) -> int:
    """A match's entry is the first of its name."""
    nothing = np.uint64(0)
    empty = nothing, nothing, nothing, search.longest
    return longest_matches(_extend, search, empty, sentences, room)


@inline
def _extend(search: _Search, state: tuple, token: int) -> tuple[tuple, int]:
    """A run's state is its polynomial, length and head, and the length that a name could reach."""
    total, before, head, limit = state
    word = np.uint64(search.ids[np.uint64(token)])
    total, length, head = _appended(total, before, head, search.sums, word)
    if before < _HEAD_SIZE <= length:
        listed = np.int64(search.reach[mix(head, 0) & np.uint64(len(search.reach) - 1)])
        limit = limit if listed == _FAR else listed
    entry = DEAD_END
    if 0 < np.int64(length) <= limit:  # A name neither starts nor ends with a blank token.
        entry = first_entry(search.names, mix(total, length)) if length > before else NO_MATCH
    return (total, length, head, limit), entry


@kernel
def _labels(entries: Array, first: Array) -> tuple[Array, Array]:
    """A row and a label for each entry of the name at `first[row]`, or none at NO_MATCH."""
    rows, labels, count = np.empty(0, np.int64), np.empty(0, np.int32), 0
    for filling in (False, True):
        rows, labels, count = np.empty(count, np.int64), np.empty(count, np.int32), 0
        for row in range(len(first)):
            at = first[row]
            while 0 <= at < len(entries) and (entries[at] ^ entries[first[row]]) <= LABEL_MASK:
                if filling:
                    rows[count], labels[count] = row, entries[at] & LABEL_MASK
                count, at = count + 1, at + 1
    return rows, labels
