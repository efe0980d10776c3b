"""Finds tokens. The text ends in a line break, which stops every scan to the right."""

import numpy as np

from sie.kernels.characters import DIGIT, MARK, SPACE, SYMBOL, UNCASED
from sie.kernels.jit import Array, inline, kernel
from sie.text.tokeniser.lexicon import BACKWARDS, FORWARDS, Lexicon, affix_cut
from sie.text.tokeniser.rules import BLOCK_BITS, EDGE, LETTER, NUMBER, ROWS

ALONE = SYMBOL + 1
"""The kind of a character that is a token by itself."""
_JOINER = 0x200D


@kernel
def kinds_of(chars: Array, kinds: Array, alone: Array) -> Array:
    """Each character's kind, with what is invisible counted as a space or as a mark."""
    found = np.empty(len(chars), np.uint8)
    for i in range(len(chars)):
        c = chars[i]
        kind = kinds[c]
        if kind == SYMBOL:
            if c < 32 or 0x7F <= c < 0xA0 or c in (0x200B, 0x200E, 0x200F, 0xFEFF):
                kind = SPACE
            elif (
                c in (0xAD, 0x200C, _JOINER, 0x2060) or 0x1F3FB <= c <= 0x1F3FF or c >> 7 == 0x1C00
            ):
                kind = MARK
            elif c >= 0x2600:
                kind = ALONE
        elif kind == UNCASED and alone[c >> BLOCK_BITS]:
            kind = ALONE
        found[i] = kind
    return found


def row_of_mark(c: int) -> int:
    """A mark's row in `Rules.inside`. Typographic apostrophes and hyphens share the plain ones'."""
    if c < ROWS:
        return int(c)
    return 39 if c == 0x2019 else 45 if c in (0x2010, 0x2011) else 0


def side_of_kind(kind: int) -> int:
    return NUMBER if kind == DIGIT else LETTER if kind <= MARK else EDGE


row, side = inline(row_of_mark), inline(side_of_kind)


@inline
def _is_flag_letter(c: int) -> bool:
    return 0x1F1E6 <= c <= 0x1F1FF


@inline
def _is_punctuation(kind: int) -> bool:
    return SPACE < kind < ALONE


@kernel
def _cluster_end(chars: Array, kinds: Array, at: int) -> int:
    """The end of what a reader sees as one character: with its accents, or an emoji sequence."""
    at += 1 + (_is_flag_letter(chars[at]) and _is_flag_letter(chars[at + 1]))
    while kinds[at] == MARK or (chars[at - 1] == _JOINER and kinds[at] > SPACE):
        at += 1
    return at


@kernel
def scan(
    chars: Array, kinds: Array, inside: Array, parted: Array, beginnings: Lexicon
) -> tuple[Array, Array]:
    """Tokens' starts and ends."""
    start, end = np.empty(len(chars), np.int64), np.empty(len(chars), np.int64)
    count = at = 0
    while at < len(chars):
        kind = kinds[np.uint64(at)]
        if kind == SPACE:
            at += 1
            continue
        start[np.uint64(count)] = at
        if kind > SPACE:
            stop = at
            if kind == ALONE:
                size = 1
                while size < 16 and kinds[at + size] in (ALONE, MARK):
                    size += 1
                at += max(affix_cut(beginnings, chars, at, size, FORWARDS) - 1, 0)
            else:  # Punctuation may open a word, as in -120.
                while stop - at < 4 and _is_punctuation(kinds[stop]):
                    stop += 1
                right = side(kinds[stop]) if kinds[stop] != MARK else EDGE
                opens = right != EDGE and not (at and kinds[at - 1] <= MARK)
                for i in range(at, stop):
                    opens = opens and inside[row(chars[i]), EDGE, right]
                if not opens:
                    stop = at
                    while inside[row(chars[at]), EDGE, EDGE] and chars[at + 1] == chars[at]:
                        at += 1
            if stop > at:
                at, kind = stop, kinds[stop]
            else:
                at = _cluster_end(chars, kinds, at)
        while kind <= MARK:
            last = kind if kind < MARK else UNCASED
            at += 1
            kind = kinds[np.uint64(at)]
            while kind == MARK or (kind < MARK and not parted[np.uint64(last), kind]):
                last = kind if kind < MARK else last
                at += 1
                kind = kinds[np.uint64(at)]
            if not _is_punctuation(kind):
                break
            stop, left = at, side(last)
            while _is_punctuation(kinds[stop]):
                stop += 1
            right = side(kinds[stop])
            joins = right != EDGE and not (chars[at] == 46 and chars[at + 1] == 46)
            for i in range(at, stop):
                joins = joins and inside[row(chars[i]), left, right]
            if joins:
                at, kind = stop, kinds[stop]
            else:  # Punctuation may close a word, as in CD4+.
                while at < stop and inside[row(chars[at]), left, EDGE] and kinds[at + 1] > MARK:
                    at += 1
        end[np.uint64(count)] = at
        count += 1
    return start[:count], end[:count]


@kernel
def cut_affixes(
    chars: Array,
    kinds: Array,
    start: Array,
    end: Array,
    beginnings: Lexicon,
    endings: Lexicon,
) -> tuple[Array, Array]:
    """Cuts listed beginnings and endings from words, and mends an ending such as 's."""
    new_start, new_end = np.empty(3 * len(start), np.int64), np.empty(3 * len(start), np.int64)
    count = 0
    for token in range(len(start)):
        a, b = start[token], end[token]
        size = b - a
        if (
            token
            and end[token - 1] == a == new_start[count - 1] + 1
            and row(chars[a - 1]) == 39
            and affix_cut(endings, chars, b - 1, size + 1, BACKWARDS) == size + 1
        ):
            new_end[count - 1] = b
            continue
        head = tail = 0
        if kinds[a] < MARK:
            if len(beginnings.keys):
                head = affix_cut(beginnings, chars, a, size, FORWARDS)
            tail = affix_cut(endings, chars, b - 1, size, BACKWARDS)
        if head or tail:
            for cut in (min(a + head, b - tail), max(a + head, b - tail)):
                if a < cut < b and kinds[cut] != MARK:
                    new_start[count], new_end[count] = a, cut
                    count, a = count + 1, cut
        new_start[count], new_end[count] = a, b
        count += 1
    return new_start[:count], new_end[:count]
