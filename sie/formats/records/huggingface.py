"""Writes Hugging Face JSONL: a sentence a line, with a list of tokens and a list of tags."""

import numpy as np

from sie.data.corpus import Corpus
from sie.formats.common.fields import Changes
from sie.formats.common.strings import array, column, listed, numbers, rows
from sie.formats.common.tags import tags_of
from sie.kernels.arrays import row_numbers


def render(corpus: Corpus, changes: Changes) -> bytes:
    """Tags are IOB2 strings. A document of several sentences numbers them after its id."""
    tokens = corpus.tokenised
    names, tags = tags_of(corpus, "iob2", changes)
    document = row_numbers(tokens.documents)
    part = rows(b"-", numbers(np.arange(len(document)) - tokens.documents[document] + 1))
    several = np.diff(tokens.documents)[document] > 1
    part = part._replace(end=np.where(several, part.end, part.start))
    return rows(
        *(b'{"id": "', listed(corpus.ids).take(document), part, b'", "tokens": ['),
        *(array(tokens.sentences, b'"', column(tokens.words), b'"'), b'], "ner_tags": ['),
        *(array(tokens.sentences, b'"', listed(names).take(tags), b'"'), b"]}\n"),
    ).tobytes()
