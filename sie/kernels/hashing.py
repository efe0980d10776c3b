"""Stable 64-bit keys, and a table that numbers them.

Model files hold these keys, so a change to `absorb`, `mix` or `name_key` is a change of format.
"""

import zlib

import numpy as np

from sie.kernels.jit import Array, inline, kernel
from sie.kernels.simd import WORDS, aligned_zeros, first_alike, prefetch

START = np.uint64(0xCBF29CE484222325)
BASE = np.uint64(0x9E3779B97F4A7C15)
_AHEAD = 24  # Keys whose slots are on their way to the cache.
_AT_ONCE = 256
_BUCKET = np.uint64(WORDS)
_ID_BITS = np.uint64(28)
_ID_MASK = np.uint64((1 << 28) - 1)


def name_key(name: str) -> np.uint64:
    """The key of a name in the code, such as a template's."""
    return np.uint64((zlib.crc32(name.encode()) + 1) * 0x9E3779B97F4A7C15 % 2**64)


def polynomial(text: str) -> tuple[int, int]:
    """Its characters as digits in BASE, and BASE to its length: these give the hash of a join."""
    value = sum(ord(sign) * int(BASE) ** place for place, sign in enumerate(reversed(text)))
    return value % 2**64, pow(int(BASE), len(text), 2**64)


@inline
def absorb(state: np.uint64, character: int) -> np.uint64:
    """One step of a string's hash, from START. Finish with `mix(state, length)`."""
    return (state ^ np.uint64(character)) * np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(key: np.uint64, value: int) -> np.uint64:
    """Joins a value to a key. Never 0, which stands for "no feature"."""
    x = (key ^ (key >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(value)
    x = (x ^ (x >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
    return (x ^ (x >> np.uint64(32))) | np.uint64(1 << 63)


@inline
def slice_key(chars: Array, start: int, end: int) -> np.uint64:
    state = START
    for i in range(np.uint64(start), np.uint64(end)):
        state = absorb(state, chars[i])
    return mix(state, end - start)


@kernel
def slice_keys(chars: Array, start: Array, end: Array) -> Array:
    """The key of each string `chars[start[i]:end[i]]`."""
    keys = np.empty(len(start), np.uint64)
    for i in range(len(start)):
        keys[i] = slice_key(chars, start[i], end[i])
    return keys


@inline
def probe(slots: Array, key: np.uint64) -> tuple[np.uint64, np.int64]:
    """The slot where `key` is or would go, and its number or -1.

    A slot packs the key's top 36 bits with its number plus one, so a look-up reads one cache
    line. The low bits choose a bucket of slots, which are compared at once. About one new key in
    10¹⁰ is taken for an old one.
    """
    last = np.uint64(len(slots)) - _BUCKET
    at = key & last
    step = first_alike(slots, at, key, _ID_BITS)
    while step == _BUCKET:
        at = (at + _BUCKET) & last
        step = first_alike(slots, at, key, _ID_BITS)
    return at + step, np.int64(slots[at + step] & _ID_MASK) - 1


@inline
def find_all(slots: Array, keys: Array, count: int, numbers: Array) -> None:
    """The numbers of the first `count` keys, or -1. No slot matches the key 0."""
    last = np.uint64(len(slots) - 1)
    for first in range(0, count, _AT_ONCE):
        some = range(np.uint64(first), np.uint64(min(first + _AT_ONCE, count)))
        for i in some:
            prefetch(slots, keys[i] & last)
        for i in some:
            numbers[i] = probe(slots, keys[i])[1]


_find = kernel(find_all)


@inline
def numbered(keys: Array) -> Array:
    """int32 numbers for keys, from 0 in order of first appearance. Equal keys get the same."""
    slots, numbers, count = slots_for(len(keys)), np.empty(len(keys), np.int32), 0
    for i in range(len(keys)):
        at, number = probe(slots, keys[i])
        numbers[i] = count if number < 0 else number
        slots[at] = slot_of(keys[i], numbers[i])
        count += number < 0
    return numbers


@inline
def slots_for(keys: int) -> Array:
    size = WORDS
    while size < 2 * keys:
        size *= 2
    return np.zeros(size, np.uint64)


@inline
def slot_of(key: np.uint64, number: int) -> np.uint64:
    return (key & ~_ID_MASK) | np.uint64(number + 1)


@kernel
def _add(
    slots: Array, known: Array, count: int, keys: Array, numbers: Array, first: int
) -> tuple[int, int]:
    """Numbers `keys[first:]` until `known` is full. Returns the new count and where it stopped."""
    for i in range(first, len(keys)):
        prefetch(slots, keys[min(i + _AHEAD, len(keys) - 1)] & np.uint64(len(slots) - 1))
        number = -1
        if keys[i]:
            at, number = probe(slots, keys[i])
            if number < 0:
                if count == len(known):
                    return count, i
                number = count
                count += 1
                known[number] = keys[i]
                slots[at] = slot_of(keys[i], number)
        numbers[i] = number
    return count, len(keys)


class KeyIndex:
    """Numbers keys from 0 in the order they are first added. The key 0 always gets -1."""

    def __init__(self, keys: Array | None = None, room: int = 1024) -> None:
        """Starts with `keys`. From a file, check `len(index) == len(keys)`: repeats get no row."""
        self._clear(room if keys is None else len(keys))
        if keys is not None:
            self.add(keys)

    def _clear(self, room: int) -> None:
        room = 1 << max(room, 2).bit_length()
        self.slots = aligned_zeros(1, 2 * room, np.uint64)[0]
        self._known = np.empty(room, np.uint64)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> Array:
        return self._known[: self._count]

    def add(self, keys: Array) -> Array:
        """The int32 numbers of uint64 `keys`, of any shape; new keys get new numbers."""
        flat, numbers, done = keys.ravel(), np.empty(keys.size, np.int32), 0
        while True:
            self._count, done = _add(self.slots, self._known, self._count, flat, numbers, done)
            if done == len(flat):
                return numbers.reshape(keys.shape)
            known = self.keys
            self._clear(len(known))
            self.add(known)

    def find(self, keys: Array) -> Array:
        """Like `add`, but unknown keys get -1."""
        numbers = np.empty(keys.size, np.int32)
        _find(self.slots, keys.ravel(), keys.size, numbers)
        return numbers.reshape(keys.shape)
