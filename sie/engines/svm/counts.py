"""Word counts by label, boundary and fold, which serve every metric and ε."""

from dataclasses import dataclass

import numpy as np

from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.engines.svm.stage import Array, Stage
from sie.features.filters import FOLDS, Counts

BOUNDARIES = ("begin", "end")


@dataclass(eq=False)
class BoundaryCounts(Stage):
    """`total` is [folds, words]. `positive` has a task's positive tokens, as cells of `total`.

    `folds` is each sentence's fold, and `words` each word's key.
    """

    labels: list[str]
    words: Array
    folds: Array
    total: Array
    positive: list[Array]

    def of_task(self, task: int) -> Counts:
        positive = np.bincount(self.positive[task], minlength=self.total.size)
        return Counts(positive.reshape(self.total.shape), self.total)


def count_words(data: Examples, seed: int = 0, folds: int = FOLDS) -> BoundaryCounts:
    tokens, spans = data.tokens, data.spans
    words, dealt = tokens.words.vocabulary.keys, tokens.folds(folds, seed)
    cells = tokens.per_token(dealt) * len(words) + tokens.words.ids
    total = np.bincount(cells, minlength=folds * len(words)).reshape(folds, -1)
    positive = [cells[at] for at in positive_tokens(spans)]
    return BoundaryCounts(list(spans.labels), words, dealt, total, positive)


def positive_tokens(spans: TokenSpans) -> list[Array]:
    """Each task's positive tokens. A lone token is both a first and a last one."""
    edges = (spans.start, spans.end - 1)
    return [at[spans.label == label] for label in range(len(spans.labels)) for at in edges]
