"""What a filter did, for people to read: its rates, and its stop lists.

ω is the negatives per positive among the tokens kept. The splits "train" and "test" apply the final
list, and "fitted" is the cross-fitted data that the SVMs learnt from.
"""

from pathlib import Path

import numpy as np

from sie.data.tokens import Tokens
from sie.engines.svm.counts import BOUNDARIES, BoundaryCounts
from sie.engines.svm.filtering import Kept
from sie.engines.svm.stop_lists import StopLists
from sie.support.files import PathLike, write_text
from sie.support.tsv import to_tsv


def rates_table(counts: BoundaryCounts, lists: StopLists, splits: dict[str, Kept]) -> str:
    """A TSV of θ, ψ, ψ⁺ and ω by label, boundary and split. An undefined rate is empty."""
    rows: list[tuple] = [("label", "boundary", "split", "theta", "psi", "psi_positive", "omega")]
    for task, theta in enumerate(lists.theta):
        for split, kept in splits.items():
            mask, positive = kept.mask(task), kept.positive[task]
            left, hits = int(mask.sum()), int(mask[positive].sum())
            ratios = (
                (kept.size - left, kept.size),
                (len(positive) - hits, len(positive)),
                (left - hits, hits),
            )
            names = (counts.labels[task // 2], BOUNDARIES[task % 2], split)
            rows.append((*names, theta, *(a / b if b else None for a, b in ratios)))
    return to_tsv(rows)


def write_stop_lists(
    folder: PathLike, tokens: Tokens, counts: BoundaryCounts, lists: StopLists
) -> None:
    """Writes `{label's number}_{boundary}.tsv`: the stop words, the most frequent first."""
    words, total = np.array(tokens.words.vocabulary.strings, object), counts.total.sum(axis=0)
    order = np.argsort(-total, kind="stable")
    for task in range(len(lists.theta)):
        label, boundary = counts.labels[task // 2], BOUNDARIES[task % 2]
        listed = order[lists.listed[order, task]]
        columns = (words, total, counts.of_task(task).positive.sum(axis=0))
        rows = zip(*(column[listed].tolist() for column in columns), strict=True)
        table = to_tsv([("word", "tokens", f"{boundary}s {label}"), *rows])
        write_text(Path(folder, f"{task // 2}_{boundary}.tsv"), table)
