"""Reads one corpus's runs from the workflow's results.

A run's time is the sum of the wall times in Snakemake's benchmark records, without downloads and
the imports that forked jobs share. A stage that systems share, or that was cached, counts in full.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from sie.data.corpus import Corpus
from sie.engines.svm.counts import BoundaryCounts
from sie.engines.svm.stop_lists import StopLists
from sie.scoring import Scores, score
from sie.settings import TAKES
from sie.workflow.systems import System

TESTING = ("filter_test", "tag", "evaluate")
"""The stages of a system that read the test split. Its others count as training."""


@dataclass(eq=False)
class Runs:
    """The folder `results/{corpus}`. `pos_corpus` names the POS corpus that it uses, if any."""

    folder: Path
    pos_corpus: str | None

    def __post_init__(self) -> None:
        self._scores: dict[str, Scores] = {}

    @property
    def corpus(self) -> str:
        return self.folder.name

    @cached_property
    def gold(self) -> Corpus:
        return Corpus.load(self.folder / "data" / "test.corpus")

    @cached_property
    def labels(self) -> list[str]:
        return json.loads((self.folder / "data" / "labels.json").read_bytes())

    @cached_property
    def counts(self) -> BoundaryCounts:
        return BoundaryCounts.load(self.folder / "data" / "counts")

    def stop_lists(self, system: str) -> StopLists:
        return StopLists.load(self.folder / system / "stages" / "lists")

    def scores(self, system: str) -> Scores:
        if system not in self._scores:
            predicted = Corpus.load(self.folder / system / "stages" / "predictions.corpus")
            self._scores[system] = score(self.gold, predicted)
        return self._scores[system]

    def rates(self, system: str, split: str) -> pd.DataFrame:
        """A split's rows of `filter.tsv`: one a task."""
        table = pd.read_csv(self.folder / system / "filter.tsv", sep="\t")
        return table[table.split == split].reset_index()

    def seconds(self, system: str) -> tuple[float, float]:
        """The wall times of the jobs behind a model and of those behind its scores, summed.

        A stage that several systems share counts in full for each.
        """
        engine, shared = System.named(system).engine, self.folder / "data" / "benchmarks"
        training, testing = [shared / "convert_train.tsv"], [shared / "convert_test.tsv"]
        if "pos" in TAKES[engine]:
            training.append(shared / "tag_pos.tsv")
            if self.pos_corpus:
                training.append(
                    self.folder.parent / f"pos/{self.pos_corpus}/benchmarks/train_pos.tsv"
                )
        if "dev" in TAKES[engine]:
            training += shared.glob("convert_dev.tsv")
        if engine == "adaboost":
            training.append(shared / "train_labeller.tsv")
        if engine == "svm":
            training.append(shared / "count_words.tsv")
        for record in sorted((self.folder / system / "benchmarks").glob("*.tsv")):
            label = record.stem.removeprefix("fit_label_")
            if not label.isdigit() or int(label) < len(self.labels):  # else a label that has gone
                (testing if record.stem in TESTING else training).append(record)
        return _wall_time(training), _wall_time(training + testing)


def _wall_time(records: list[Path]) -> float:
    return sum(float(pd.read_csv(record, sep="\t")["s"].mean()) for record in records)
