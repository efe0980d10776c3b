"""A table of millions of hashed names, which a kernel searches with about one cache miss.

An entry is the low 48 bits of a name's key, and then 16 bits for its label.
"""

from typing import NamedTuple

import numpy as np

from sie.kernels.jit import Array, inline, kernel
from sie.kernels.matching import NO_MATCH
from sie.support import store

LABEL_BITS, LABEL_MASK = np.uint64(16), np.uint64(0xFFFF)
_KEY_BITS = 64
_BLOOM_BITS, _BLOOM_MASK = np.uint64(6), np.uint64(63)  # These pick a bit of a 64-bit filter.
_LEAST_BUCKET_BITS, _BUCKET_SIZE_BITS = 8, 2


class NameIndex(NamedTuple):
    """`entries` rise, and `entry >> shift` is a bucket, with a Bloom filter and a first entry."""

    entries: Array
    bloom: Array
    first: Array
    shift: np.uint64

    @classmethod
    def of(cls, entries: Array) -> "NameIndex":
        """`entries` come in any order, and may repeat."""
        entries = np.sort(entries)
        return cls._of_rising(entries[np.append(True, entries[1:] != entries[:-1])[: len(entries)]])

    @classmethod
    def restore(cls, entries: Array, labels: int) -> "NameIndex":
        store.array(entries, np.uint64, None)
        store.require((entries[:-1] < entries[1:]).all() and (entries & LABEL_MASK < labels).all())
        return cls._of_rising(entries)

    @classmethod
    def _of_rising(cls, entries: Array) -> "NameIndex":
        bits = max(len(entries).bit_length() - _BUCKET_SIZE_BITS, _LEAST_BUCKET_BITS)
        bloom, first = np.zeros(1 << bits, np.uint64), np.zeros(1 << bits, np.int32)
        index = cls(entries, bloom, first, np.uint64(_KEY_BITS - bits))
        _fill(index)
        return index


@inline
def first_entry(index: NameIndex, name: np.uint64) -> int:
    """The first entry of the name with this key, or NO_MATCH."""
    key, found = name << LABEL_BITS, NO_MATCH
    bucket, bits = key >> index.shift, _bloom_bits(key)
    if index.bloom[bucket] & bits == bits:
        at = np.int64(index.first[bucket])
        while at < len(index.entries) and index.entries[at] < key:
            at += 1
        if at < len(index.entries) and (index.entries[at] ^ key) <= LABEL_MASK:
            found = int(at)
    return found


@inline
def _bloom_bits(entry: np.uint64) -> np.uint64:
    """Two bits of a filter, picked by the lowest bits of a name's key."""
    name, one = entry >> LABEL_BITS, np.uint64(1)
    return one << (name & _BLOOM_MASK) | one << (name >> _BLOOM_BITS & _BLOOM_MASK)


@kernel
def _fill(index: NameIndex) -> None:
    entries, bloom, first, shift = index
    for i in range(len(entries) - 1, -1, -1):
        bloom[entries[i] >> shift] |= _bloom_bits(entries[i])
        first[entries[i] >> shift] = i
