"""SIE: two linear SVMs a label find first and last tokens, and a tag matcher pairs them.

Gliozzo, Giuliano and Rinaldi, "Instance Filtering for Entity Recognition". Each stage is a module:
`counts`, `stop_lists`, `filtering`, `features`, `classifiers` and `engine`. A binary task has the
number `2 * label` for first tokens and `2 * label + 1` for last ones.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sie.data.examples import Examples
    from sie.engines import Engine
    from sie.settings import Settings
    from sie.support.store import State


# The stages load on use, so that a workflow job imports only its own.
def train(data: "Examples", settings: "Settings", dev: "Examples | None" = None) -> "Engine":
    from sie.engines.svm.pipeline import run_stages

    return run_stages(data, settings)


def restore(state: "State") -> "Engine":
    from sie.engines.svm.engine import SvmEngine

    return SvmEngine.restore(state)
