"""Compares predicted entities with gold ones."""

from sie.scoring.bootstrap import Comparison, Interval
from sie.scoring.differences import Change, changes
from sie.scoring.scores import Recall, Row, Scores, Table, Unseen, compare, score, score_spans

__all__ = [
    "Change",
    "Comparison",
    "Interval",
    "Recall",
    "Row",
    "Scores",
    "Table",
    "Unseen",
    "changes",
    "compare",
    "score",
    "score_spans",
]
