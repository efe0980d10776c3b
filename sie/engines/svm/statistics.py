"""What a filter did, for people to read: its rates, and its stop lists."""

from pathlib import Path

import numpy as np

from sie.engines.svm.counts import BOUNDARIES, BoundaryCounts
from sie.engines.svm.filtering import Kept
from sie.engines.svm.stop_lists import StopLists
from sie.files import PathLike, write_text
from sie.tokens import Tokens


def rates_table(counts: BoundaryCounts, lists: StopLists, splits: dict[str, Kept]) -> str:
    """A TSV of θ, ψ, ψ⁺ and ω by label, boundary and split. An undefined rate is empty."""
    rows = ["label\tboundary\tsplit\ttheta\tpsi\tpsi_positive\tomega"]
    for task, theta in enumerate(lists.theta):
        for split, kept in splits.items():
            mask, positive = kept.mask(task), kept.positive[task]
            left, hits = int(mask.sum()), int(mask[positive].sum())
            ratios = (
                (kept.size - left, kept.size),
                (len(positive) - hits, len(positive)),
                (left - hits, hits),
            )
            names = (_cell(counts.labels[task // 2]), BOUNDARIES[task % 2], split, f"{theta:.6g}")
            rows.append("\t".join([*names, *(f"{a / b:.5f}" if b else "" for a, b in ratios)]))
    return "\n".join([*rows, ""])


def write_stop_lists(
    folder: PathLike, tokens: Tokens, counts: BoundaryCounts, lists: StopLists
) -> None:
    """Writes `{label's number}_{boundary}.tsv`: the stop words, the most frequent first."""
    words = [_cell(word) for word in tokens.words.vocabulary.strings]
    total = counts.total.sum(axis=0)
    order = np.argsort(-total, kind="stable")
    for task in range(len(lists.theta)):
        label, boundary = _cell(counts.labels[task // 2]), BOUNDARIES[task % 2]
        listed = order[lists.listed[order, task]]
        positive = counts.of_task(task).positive.sum(axis=0)
        columns = zip(
            listed.tolist(), total[listed].tolist(), positive[listed].tolist(), strict=True
        )
        rows = "".join(f"{words[word]}\t{seen}\t{hits}\n" for word, seen, hits in columns)
        header = f"word\ttokens\t{boundary}s of {label}\n"
        write_text(Path(folder, f"{task // 2}_{boundary}.tsv"), header + rows)


def _cell(text: str) -> str:
    """Text that a spreadsheet shows as it is, and never runs as a formula."""
    text = " ".join(text.split())
    text = f"'{text}" if text[:1] in "=+-@" and len(text) > 1 else text
    return '"' + text.replace('"', '""') + '"' if '"' in text else text
