"""Chooses the share of the training data that an encoder reads again, in lower case."""

from dataclasses import replace

import numpy as np

from sie.data.examples import Examples
from sie.data.tokens import Tokens
from sie.engines.joint.caseless import capitals
from sie.kernels.arrays import offsets_of, row_numbers

SHARE, MOST_TOKENS = 0.2, 50_000
_PASSAGE = 8  # sentences, on average


def sample(data: Examples) -> tuple[Examples, Tokens]:
    """Some passages, and their tokens in lower case with each passage as a document.

    Their own words decide where passages part and which are chosen. So when the data grows, most
    of the sample is still in the cache of encodings.
    """
    tokens = capitals.lowered(data.tokens)
    sums = np.append(np.uint64(0), tokens.words.keys().cumsum())[tokens.sentences]
    opens = np.append(np.diff(sums) % np.uint64(_PASSAGE) == 0, True)
    opens[tokens.documents] = True
    passages = np.flatnonzero(opens)
    order = np.argsort(np.diff(sums[passages]), kind="stable")
    before = offsets_of(np.diff(tokens.sentences[passages])[order])[:-1]
    chosen = np.zeros(len(order), bool)
    chosen[order] = before < min(SHARE * len(tokens), MOST_TOKENS)
    sentences = chosen[row_numbers(passages)]
    text = tokens.take_sentences(np.flatnonzero(sentences))
    documents = offsets_of(np.diff(passages)[chosen])
    return data.of_sentences(sentences), replace(text, documents=documents)
