"""The features of the tokens that some task keeps."""

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.svm.extractor import compiled, default_templates, tables
from sie.engines.svm.filtering import Kept
from sie.engines.svm.instances import Instances
from sie.kernels.hashing import KeyIndex


def extract_features(tokens: Tokens, kept: Kept) -> Instances:
    """Uses POS tags if the tokens have them. Features that occur once are dropped."""
    templates = compiled(default_templates("pos" in tokens.columns))
    anywhere = np.unpackbits(np.bitwise_or.reduce(kept.bits), count=kept.size)
    at, index = np.flatnonzero(anywhere), KeyIndex()
    matrix, done = np.empty((len(at), len(templates)), np.int32), 0
    for rows in templates.chunks(index.add, tokens, at, *tables(tokens, templates)):
        matrix[done : (done := done + len(rows))] = rows + 1
    instances = Instances(list(templates.templates), index.keys, matrix, [], [])
    instances.drop_rare()
    for task, positive in enumerate(kept.positive):
        mask = kept.mask(task)
        instances.kept.append(np.packbits(mask[at]))
        instances.positive.append(np.searchsorted(at, positive[mask[positive]]))
    return instances
