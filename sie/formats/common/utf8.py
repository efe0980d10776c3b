"""Encodes many stretches of one text as UTF-8 in one pass, escaped for JSON if need be."""

import numpy as np

from sie.kernels.codes import LAST_ASCII
from sie.kernels.jit import Array, kernel

MOST_BYTES = len(r"\u0000")
"""That one character can take."""
OTHER_LINE_ENDS = _NEXT_LINE, _LINE_SEPARATOR, _PARAGRAPH_SEPARATOR = 0x85, 0x2028, 0x2029
"""JSON allows these in a string, but some readers of JSONL would cut the line there."""

_BACKSLASH, _BY_NUMBER, _ZERO, _LETTER_A = b"\\u0a"
_FIRST_SURROGATE, _LAST_SURROGATE, _REPLACEMENT = 0xD800, 0xDFFF, 0xFFFD
_LAST_OF_TWO_BYTES, _LAST_OF_THREE_BYTES = 0x7FF, 0xFFFF
_CONTINUATION, _PAYLOAD, _PAYLOAD_BITS = 0x80, 0x3F, 6
_LEAD = 0xFF80
"""Shifted right by the number of bytes that follow, its low byte marks a character's first."""

NO_ESCAPES = np.zeros(LAST_ASCII + 1, np.uint8)
ESCAPES = NO_ESCAPES.copy()
"""For each ASCII character, what follows the backslash that stands for it in JSON, or 0."""
ESCAPES[: ord(" ")] = _BY_NUMBER
ESCAPES[list(b'"\\\b\f\n\r\t')] = list(b'"\\bfnrt')


@kernel
def encode(
    out: Array, offsets: Array, chars: Array, start: Array, end: Array, escapes: Array
) -> None:
    """Puts each `chars[start[i]:end[i]]` into `out`, where it ends at `offsets[i + 1]`.

    JSON can hold half a surrogate pair. Elsewhere it becomes the replacement character.
    """
    at, is_json = 0, escapes[0] != 0
    for row in range(len(start)):
        for place in range(start[row], end[row]):
            code = int(chars[np.uint64(place)])
            if code <= LAST_ASCII:
                escape = int(escapes[np.uint64(code)])
                if not escape:
                    out[np.uint64(at)] = code
                    at += 1
                    continue
            else:
                is_half = _FIRST_SURROGATE <= code <= _LAST_SURROGATE
                ends_line = code == _NEXT_LINE or _LINE_SEPARATOR <= code <= _PARAGRAPH_SEPARATOR
                escape = _BY_NUMBER if is_json and (is_half or ends_line) else 0
                code = _REPLACEMENT if is_half and not is_json else code
            if escape:
                out[at], out[at + 1] = _BACKSLASH, escape
                at += 2
                for digit in range(4 if escape == _BY_NUMBER else 0):
                    value = (code >> 4 * (3 - digit)) % 16
                    out[at] = _ZERO + value if value < 10 else _LETTER_A + value - 10
                    at += 1
            else:
                more = 1 + (code > _LAST_OF_TWO_BYTES) + (code > _LAST_OF_THREE_BYTES)
                out[at] = (_LEAD >> more) | (code >> _PAYLOAD_BITS * more)
                for byte in range(1, more + 1):
                    out[at + byte] = (
                        _CONTINUATION | (code >> _PAYLOAD_BITS * (more - byte)) & _PAYLOAD
                    )
                at += more + 1
        offsets[row + 1] = at
