"""Boosts a stage's classifiers, and chooses their depth and rounds on development data.

Tuning tries depths from 4 down while they gain, and up to 4,000 rounds, by each stage's own score.
"""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sie.data.examples import Examples
from sie.engines.adaboost.boosting import Booster
from sie.engines.adaboost.forest import Forest
from sie.engines.adaboost.matrix import Matrix
from sie.engines.adaboost.options import MAX_DEPTH, Options
from sie.kernels.jit import Array
from sie.support import progress
from sie.support.parallel import thread_map

log = logging.getLogger(__name__)

ROUNDS = (125, 250, 500, 1000, 1500, 2000, 3000, 4000)
"""Where development data is scored."""
PATIENCE = 3
LEAST_SPANS = 50
_STEP = 50


class Size(NamedTuple):
    depth: int
    rounds: int


@dataclass(eq=False)
class Task:
    """What a stage has to learn: a classifier for each of `targets`, with `labels` scores each.

    `keys` name the matrix's features. `depth` and `rounds` are None unless the user fixed them.
    `zero` is a class that has no classifier, and is chosen when all the others score below 0.
    `finish` makes the stage, which has a `score`. `choose` fills `chosen` and `curve`.
    """

    name: str
    finish: Callable[[Forest], Any]
    matrix: Matrix
    keys: Array
    targets: Sequence[Array]
    labels: int
    temperature: float
    default: Size
    depth: int | None
    rounds: int | None
    options: Options
    seed: int
    zero: int | None = None
    chosen: Any = None
    curve: dict[Size, float] = field(default_factory=dict)

    @property
    def size(self) -> Size:
        return Size(self.depth or self.default.depth, self.rounds or self.default.rounds)

    def boosters(self, depth: int) -> list[Booster]:
        tuning = self.options.smoothing, self.options.rate, self.options.sample
        return [
            Booster(self.matrix, target, self.labels, depth, *tuning, seed=[self.seed, number])
            for number, target in enumerate(self.targets)
        ]

    def stage(self, boosters: Sequence[Booster]) -> Any:
        return self.finish(Forest.of(boosters, self.keys, self.temperature, self.zero))


def learn(tasks: Sequence[Task], threads: int) -> list[Any]:
    """Each task's stage, at its own size. All their classifiers share the threads."""
    teams = {task: task.boosters(task.size.depth) for task in tasks if task.chosen is None}
    _grow("Boosting", [(b, task.size.rounds) for task in teams for b in teams[task]], threads)
    return [task.chosen or task.stage(teams[task]) for task in tasks]


def choose(task: Task, dev: Examples, threads: int) -> None:
    """Sets what the user left open of the task's depth and rounds to what scores best on `dev`.

    Depths are tried from the deepest while they gain, and rounds until PATIENCE steps gain nothing.
    """
    if task.depth and task.rounds:
        return
    if len(dev.spans) < LEAST_SPANS:
        log.warning(
            f"Kept the default size for {task.name}: {len(dev.spans)} development entities are "
            f"too few to choose by. It takes {LEAST_SPANS}."
        )
        return
    for depth in [task.depth] if task.depth else range(MAX_DEPTH, 0, -1):
        team, scores = task.boosters(depth), []
        for rounds in [task.rounds] if task.rounds else ROUNDS:
            _grow(f"Boosting {task.name} at depth {depth}", [(b, rounds) for b in team], threads)
            stage = task.stage(team)
            scores.append(stage.score(dev))
            if scores[-1] > max(task.curve.values(), default=-1):
                best, task.chosen = Size(depth, rounds), stage
            task.curve[Size(depth, rounds)] = scores[-1]
            if max(scores) in scores[:-PATIENCE]:
                break
        if best.depth != depth:
            break
    task.depth, task.rounds = best
    log.info(f"Chose depth {best.depth} and {best.rounds:,} rounds for {task.name}.")


def _grow(name: str, work: Sequence[tuple[Booster, int]], threads: int) -> None:
    """Grows in short steps, so that the threads stay evenly loaded and Ctrl-C acts at once."""
    total = sum(rounds for _, rounds in work)

    def step(job: tuple[Booster, int]) -> None:
        booster, rounds = job
        booster.grow_to(min(rounds, len(booster.z) + _STEP))

    while left := [(booster, rounds) for booster, rounds in work if len(booster.z) < rounds]:
        thread_map(step, left, threads)
        progress.report(name, sum(len(booster.z) for booster, _ in work), total)
