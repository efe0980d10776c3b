"""Fits a label's two boundary SVMs."""

import threading
import warnings
from dataclasses import dataclass

import numpy as np

from sie.engines.svm.instances import Instances, compact
from sie.engines.svm.stage import Array, Stage

MAX_PASSES = 100

# liblinear shuffles with one random generator a process, so two fits at once would disturb it.
_liblinear = threading.Lock()


@dataclass(eq=False)
class LabelWeights(Stage):
    """For first and for last tokens: the features with a weight, their weights, and the bias."""

    features: list[Array]
    weights: list[Array]
    bias: list[float]


def fit_label(
    instances: Instances, label: int, cost: float, tolerance: float, seed: int = 0
) -> LabelWeights:
    fits = [_fit(instances, 2 * label + end, cost, tolerance, seed) for end in (0, 1)]
    return LabelWeights(*map(list, zip(*fits, strict=True)))


def _fit(
    instances: Instances, task: int, cost: float, tolerance: float, seed: int
) -> tuple[Array, Array, float]:
    from scipy.sparse import csr_array
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    matrix, classes = instances.of_task(task)
    features = compact(matrix, len(instances.keys))
    if classes.all() or not classes.any():
        return features[:0], np.empty(0, np.float32), 1.0 if classes.any() else -1.0
    present = matrix > 0
    rows = np.append(0, present.sum(axis=1).cumsum()).astype(np.int32)
    columns = matrix[present]
    columns -= 1
    del matrix, present
    svm = LinearSVC(
        loss="hinge", C=cost, tol=tolerance, max_iter=MAX_PASSES, random_state=seed % 2**32
    )
    with _liblinear, warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(
            csr_array((np.ones(len(columns)), columns, rows), (len(classes), len(features))),
            classes,
        )
    weighty = np.flatnonzero(np.abs(svm.coef_[0]) > 1e-4)
    return features[weighty], svm.coef_[0, weighty].astype(np.float32), float(svm.intercept_[0])
