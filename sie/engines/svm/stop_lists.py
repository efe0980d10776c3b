"""A cross-validated threshold and a stop list for each label and boundary."""

from dataclasses import dataclass

import numpy as np

from sie.engines.svm.counts import BoundaryCounts
from sie.engines.svm.stage import Array, Stage
from sie.features.filters import SMOOTHING, WordScores


@dataclass(eq=False)
class StopLists(Stage):
    """`theta` is a task's threshold, and `listed` is [words, tasks]: true for a stop word."""

    metric: str
    epsilon: float
    smoothing: float
    theta: list[float]
    words: Array
    listed: Array

    def scores(self, counts: BoundaryCounts, task: int) -> WordScores:
        return WordScores(counts.of_task(task), self.metric, self.smoothing)


def choose_stop_lists(
    counts: BoundaryCounts, metric: str, epsilon: float, smoothing: float = SMOOTHING
) -> StopLists:
    """The metric "none", or an ε of 0, lists no word."""
    tasks = len(counts.positive)
    listed = np.zeros((len(counts.words), tasks), bool)
    lists = StopLists(metric, epsilon, smoothing, [np.inf] * tasks, counts.words, listed)
    for task in range(tasks if metric != "none" and epsilon else 0):
        lists.theta[task], listed[:, task] = lists.scores(counts, task).fit(epsilon)
    return lists
