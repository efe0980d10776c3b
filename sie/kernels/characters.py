"""Text as an array of code points, and the Unicode facts that kernels need about them."""

import unicodedata

import numpy as np

from sie.kernels.jit import Array, kernel

UPPER, LOWER, DIGIT, UNCASED, MARK, SPACE, PUNCTUATION, SYMBOL = range(1, 9)

# Filled as characters are met: describing all of Unicode would take longer than a small job.
KINDS = np.zeros(0x110000, np.uint8)
LOWER_CASE = np.zeros(0x110000, np.uint32)
UPPER_CASE = np.zeros(0x110000, np.uint32)

_KIND_OF_CATEGORY = {
    "Lu": UPPER,
    "Lt": UPPER,
    "Ll": LOWER,
    "L": UNCASED,
    "N": DIGIT,
    "M": MARK,
    "P": PUNCTUATION,
}


def code_points(text: str) -> Array:
    """The text as uint32, so that an index into either is an index into the other."""
    return np.array([text]).view(np.uint32)[: len(text)]


def to_text(chars: Array) -> str:
    return str(chars.data, "utf-32-le", "surrogatepass")


def describe(chars: Array) -> None:
    """Makes sure that KINDS, LOWER_CASE and UPPER_CASE cover `chars`."""
    for code in undescribed(chars, KINDS):
        character = chr(code)
        category = unicodedata.category(character)
        kind = _KIND_OF_CATEGORY.get(category) or _KIND_OF_CATEGORY.get(category[0], SYMBOL)
        LOWER_CASE[code] = ord(character.lower()[0])
        UPPER_CASE[code] = ord(upper) if len(upper := character.upper()) == 1 else code
        KINDS[code] = SPACE if character.isspace() else kind  # last, for other threads' sake


def undescribed(chars: Array, kinds: Array) -> list[int]:
    """The distinct characters whose kind in that table is still 0."""
    return [] if _all_described(chars, kinds) else np.unique(chars[kinds[chars] == 0]).tolist()


@kernel
def _all_described(chars: Array, kinds: Array) -> bool:
    for character in chars:  # noqa: SIM110 (Numba has no `all` over a generator)
        if kinds[character] == 0:
            return False
    return True
