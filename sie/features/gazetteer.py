"""Lists of names, and where they occur in tokens, whatever the spacing and letter case.

A name is its characters in lower case, less white space. Its hash is a polynomial in them, so that
of a run of tokens follows from those of its words. Model files hold these hashes, not the names.
"""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.errors import SieError
from sie.kernels.arrays import offsets_of
from sie.kernels.characters import KINDS, LOWER_CASE, SPACE, code_points, describe
from sie.kernels.hashing import mix
from sie.kernels.jit import Array, inline, kernel
from sie.support import store
from sie.support.files import PathLike

_BASE = np.uint64(0x9E3779B97F4A7C15)
_LABEL_BITS = np.uint64(16)
_LABEL_MASK = np.uint64(0xFFFF)
_HEAD = np.uint64(8)  # characters, a byte each
_FAR = 255  # a reach of this many characters or more


def read_names(path: PathLike) -> list[str]:
    """The names in a UTF-8 file, one a line."""
    data = Path(path).read_bytes()
    try:
        text = data.decode("utf-8-sig")
        wrong = data.find(b"\0")  # UTF-16 without a byte order mark
    except UnicodeDecodeError as error:
        wrong = error.start
    if wrong >= 0:
        line = data.count(b"\n", 0, wrong) + 1
        raise SieError(f"{path}:{line}: is not UTF-8 text. Save it as UTF-8, with a name a line.")
    if not text.strip():
        raise SieError(f"{path}: has no names. Give a file with a name a line.")
    return list(filter(None, map(str.strip, text.splitlines())))


class Gazetteer:
    """`entries` are rising: a name's 48-bit hash, then its label's number in 16 bits.

    `reach` gives, by the hash of 8 first characters, the length of the longest name with them,
    and `longest` is that of all names.
    """

    def __init__(self, labels: tuple[str, ...], entries: Array, reach: Array, longest: int) -> None:
        self.labels, self.entries, self.reach, self.longest = labels, entries, reach, longest
        self._table = (entries, *_index(entries, len(entries).bit_length()))

    @classmethod
    def of(cls, names_by_label: Mapping[str, Sequence[str]]) -> "Gazetteer":
        labels = tuple(sorted(names_by_label))
        lists = [names_by_label[label] for label in labels]
        names = list(chain.from_iterable(lists))
        sums = _sums_of(code_points("".join(names)), offsets_of(list(map(len, names))))
        return cls._of_sums(sums, np.repeat(np.arange(len(labels)), list(map(len, lists))), labels)

    @classmethod
    def of_spans(cls, tokens: Tokens, spans: TokenSpans) -> "Gazetteer":
        """The names that token spans cover, under their labels."""
        return cls._of_sums(_span_sums(tokens, spans.start, spans.end), spans.label, spans.labels)

    @classmethod
    def _of_sums(cls, sums: Array, label: Array, labels: tuple[str, ...]) -> "Gazetteer":
        reach = np.zeros(2 << len(sums).bit_length(), np.uint8)
        entries = np.sort(_entries(sums, label.astype(np.uint64), reach))
        distinct = np.append(True, entries[1:] != entries[:-1])[: len(entries)]
        return cls(labels, entries[distinct], reach, int(sums[:, 2].max(initial=0)))

    def match(self, tokens: Tokens) -> TokenSpans:
        """The longest name at each place, from left to right, with a span for each of its labels.

        Spans lie within a sentence, and overlap only where they are the same.
        """
        words = tokens.words
        sums = _sums_of(words.vocabulary.chars, words.vocabulary.offsets)
        start, end, first = _match(
            words.ids, tokens.sentences, sums, self.reach, self.longest, self._table
        )
        row, label = _labels(self.entries, first)
        return TokenSpans(start[row], end[row], label, self.labels)

    def look_up(self, tokens: Tokens, start: Array, end: Array) -> tuple[Array, Array]:
        """Pairs of a row and a label, for the rows whose tokens `start:end` are a whole name."""
        return _labels(self.entries, _find_all(_span_sums(tokens, start, end), self._table))

    def state(self) -> store.State:
        return {name: value for name, value in vars(self).items() if name != "_table"}

    @classmethod
    def restore(cls, state: store.State) -> "Gazetteer":
        store.expect(state, labels=list[str], longest=int)
        labels = tuple(state["labels"])
        entries = store.array(state["entries"], np.uint64, None)
        reach = store.array(state["reach"], np.uint8, None)
        store.require(len(reach).bit_count() == 1 and 0 <= state["longest"] < 2**62)
        store.require((entries[:-1] < entries[1:]).all())
        store.require((entries & _LABEL_MASK < len(labels)).all())
        return cls(labels, entries, reach, int(state["longest"]))


def _sums_of(chars: Array, offsets: Array) -> Array:
    describe(chars)
    return _sums(chars, offsets, KINDS, LOWER_CASE)


def _span_sums(tokens: Tokens, start: Array, end: Array) -> Array:
    vocabulary = tokens.words.vocabulary
    return _joined(tokens.words.ids, start, end, _sums_of(vocabulary.chars, vocabulary.offsets))


@kernel
def _sums(chars: Array, offsets: Array, kinds: Array, lower_case: Array) -> Array:
    """uint64 [strings, 4]: the polynomial, the base to the length, the length, and the head."""
    sums = np.empty((len(offsets) - 1, 4), np.uint64)
    for string in range(len(sums)):
        total, power, length, head = np.uint64(0), np.uint64(1), np.uint64(0), np.uint64(0)
        for i in range(np.uint64(offsets[string]), np.uint64(offsets[string + 1])):
            if kinds[chars[i]] != SPACE:
                lower = lower_case[chars[i]]
                character = np.uint64(lower + (lower == 0x3C2))  # Σ has two small forms.
                total, power = total * _BASE + character, power * _BASE
                if length < _HEAD:
                    head |= (character & np.uint64(255)) << (length * np.uint64(8))
                length += np.uint64(1)
        sums[string, 0], sums[string, 1] = total, power
        sums[string, 2], sums[string, 3] = length, head
    return sums


@inline
def _extended(
    total: np.uint64, length: np.uint64, head: np.uint64, sums: Array, word: np.uint64
) -> tuple[np.uint64, np.uint64, np.uint64]:
    """A string's polynomial, length and head once a word is appended."""
    more = sums[word, 3] << (length * np.uint64(8)) if length < _HEAD else np.uint64(0)
    return total * sums[word, 1] + sums[word, 0], length + sums[word, 2], head | more


@kernel
def _joined(ids: Array, start: Array, end: Array, sums: Array) -> Array:
    """The sums of runs of tokens, less the power, from those of their words."""
    joined = np.zeros((len(start), 4), np.uint64)
    for row in range(len(start)):
        total = length = head = np.uint64(0)
        for token in range(start[row], end[row]):
            total, length, head = _extended(total, length, head, sums, np.uint64(ids[token]))
        joined[row, 0], joined[row, 2], joined[row, 3] = total, length, head
    return joined


@kernel
def _entries(sums: Array, label: Array, reach: Array) -> Array:
    """The entries of the names that are not blank. Fills `reach`."""
    entries, count = np.empty(len(sums), np.uint64), 0
    for name in range(len(sums)):
        length = np.int64(sums[name, 2])
        if length:
            entries[count] = mix(sums[name, 0], length) << _LABEL_BITS | label[name]
            count += 1
        if length >= np.int64(_HEAD):
            slot = mix(sums[name, 3], 0) & np.uint64(len(reach) - 1)
            reach[slot] = max(reach[slot], min(length, _FAR))
    return entries[:count]


@inline
def _bits(key: np.uint64) -> np.uint64:
    low, high = key >> np.uint64(16) & np.uint64(63), key >> np.uint64(22) & np.uint64(63)
    return np.uint64(1) << low | np.uint64(1) << high


@kernel
def _index(entries: Array, size_bits: int) -> tuple[Array, Array, np.uint64]:
    """Buckets by top bits: each one's Bloom filter and first entry, and the shift that picks it."""
    bits = max(size_bits - 2, 8)
    shift = np.uint64(64 - bits)
    bloom, first = np.zeros(1 << bits, np.uint64), np.zeros(1 << bits, np.int32)
    for i in range(len(entries) - 1, -1, -1):
        bloom[entries[i] >> shift] |= _bits(entries[i])
        first[entries[i] >> shift] = i
    return bloom, first, np.uint64(shift)


@inline
def _first_entry(entries: Array, at: int, key: np.uint64) -> int:
    """The first entry from `at` on with the key, or -1."""
    while at < len(entries) and entries[at] < key:
        at += 1
    return at if at < len(entries) and (entries[at] ^ key) <= _LABEL_MASK else -1


@kernel
def _find_all(sums: Array, table: tuple) -> Array:
    entries, bloom, first, shift = table
    found = np.empty(len(sums), np.int64)
    for row in range(len(sums)):
        key = mix(sums[row, 0], sums[row, 2]) << _LABEL_BITS
        bucket = key >> shift
        missing = bloom[bucket] & _bits(key) != _bits(key)
        found[row] = -1 if missing else _first_entry(entries, np.int64(first[bucket]), key)
    return found


@kernel
def _match(
    ids: Array, sentences: Array, sums: Array, reach: Array, longest: int, table: tuple
) -> tuple[Array, Array, Array]:
    """Each match's start, end and first entry."""
    entries, bloom, first, shift = table
    found, count = np.empty((3, len(ids)), np.int64), 0
    for sentence in range(len(sentences) - 1):
        start, last = sentences[sentence], sentences[sentence + 1]
        while start < last:
            total = length = head = np.uint64(0)
            limit, end, entry = longest, start + 1, -1
            for token in range(start, last):
                before, word = length, np.uint64(ids[np.uint64(token)])
                total, length, head = _extended(total, length, head, sums, word)
                if before < _HEAD <= length:
                    limit = reach[mix(head, 0) & np.uint64(len(reach) - 1)]
                    limit = longest if limit == _FAR else limit
                if length == 0 or np.int64(length) > limit:
                    break
                key = mix(total, length) << _LABEL_BITS
                if length > before and bloom[key >> shift] & _bits(key) == _bits(key):
                    at = _first_entry(entries, np.int64(first[key >> shift]), key)
                    if at >= 0:
                        end, entry = token + 1, at
            if entry >= 0:
                found[0, count], found[1, count], found[2, count] = start, end, entry
                count += 1
            start = end
    return found[0, :count], found[1, :count], found[2, :count]


@kernel
def _labels(entries: Array, first: Array) -> tuple[Array, Array]:
    """A row and a label for each entry of the name at `first[row]`, which is -1 for none."""
    rows, labels, count = np.empty(0, np.int64), np.empty(0, np.int32), 0
    for filling in (False, True):
        rows, labels, count = np.empty(count, np.int64), np.empty(count, np.int32), 0
        for row in range(len(first)):
            at = first[row]
            while 0 <= at < len(entries) and (entries[at] ^ entries[first[row]]) <= _LABEL_MASK:
                if filling:
                    rows[count], labels[count] = row, entries[at] & _LABEL_MASK
                count, at = count + 1, at + 1
    return rows, labels
