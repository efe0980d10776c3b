"""The svm engine's feature templates, and the tables of attributes that they read.

The paper's are each word, POS tag and set of orthographic classes within three tokens, and word and
POS bigrams within two. The token's exact form, affixes and shapes are additions. Without them, F1
on development data is about 5 points lower for Dutch and 2 for JNLPBA.
"""

from collections.abc import Sequence

import numpy as np

from sie.data.tokens import Tokens
from sie.features.attributes import ORTHOGRAPHY, SPELLING, orthography, spelling
from sie.features.templates import NO_TOKEN_TABLE, Template, Templates
from sie.kernels.jit import Array

_SPELT = ("word", "prefix3", "prefix5", "suffix2", "suffix3", "suffix4", "long_shape")
_CLASS_BITS = 4 << np.arange(len(ORTHOGRAPHY), dtype=np.uint64)
"""Their sum, plus 1, is never the 0 of no attribute or the 2 of the sentence's edge."""


def default_templates(with_pos: bool) -> list[Template]:
    """The paper's window and bigrams, and the spelling of the token and its two neighbours."""
    paired = ["folded", "pos"] if with_pos else ["folded"]
    return [
        *(((name, shift),) for name in [*paired, "classes"] for shift in range(-3, 4)),
        *(((name, shift), (name, shift + 1)) for name in paired for shift in range(-2, 2)),
        *(((name, 0),) for name in _SPELT),
        *(((name, shift),) for name in ("initial", "suffix3") for shift in (-1, 1)),
        *((("shape", shift), ("shape", shift + 1)) for shift in (-1, 0)),
    ]


def compiled(templates: Sequence[Template]) -> Templates:
    parts = [tuple((str(name), int(shift)) for name, shift in template) for template in templates]
    return Templates(parts, (*SPELLING, "classes"), ("pos",))


def reads_pos(templates: Templates) -> bool:
    return any(name == "pos" for template in templates.templates for name, _ in template)


def tables(tokens: Tokens, templates: Templates) -> tuple[Array, Array]:
    """The attributes of words and of tokens. "classes" joins a word's orthographic classes."""
    vocabulary = tokens.words.vocabulary
    classes = orthography(vocabulary) @ _CLASS_BITS + 1
    by_token = (
        tokens.columns["pos"].keys().reshape(-1, 1) if reads_pos(templates) else NO_TOKEN_TABLE
    )
    return np.column_stack([spelling(vocabulary), classes]), by_token
