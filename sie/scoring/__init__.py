"""Compares predicted entities with gold ones."""

from sie.scoring.bootstrap import Comparison, Interval
from sie.scoring.scores import Row, Scores, Table, compare, score, score_spans

__all__ = [
    "Comparison",
    "Interval",
    "Row",
    "Scores",
    "Table",
    "compare",
    "score",
    "score_spans",
]
