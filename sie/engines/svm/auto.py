"""Chooses ε by cross-validation of the whole engine on the training data."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.engines.svm.counts import BoundaryCounts
from sie.engines.svm.options import Options
from sie.engines.svm.pipeline import run_stages
from sie.scoring import score_spans
from sie.settings import Settings


@dataclass(frozen=True)
class Choice:
    """Each ε's cross-validated F1. The largest ε `within` that many points of the best wins."""

    f1: dict[float, float]
    within: float

    @property
    def epsilon(self) -> float:
        enough = max(self.f1.values()) - self.within
        return max(epsilon for epsilon, f1 in self.f1.items() if f1 >= enough)

    def to_tsv(self) -> str:
        rows = [
            f"{e}\t{f1:.2f}\t{'yes' if e == self.epsilon else 'no'}\n" for e, f1 in self.f1.items()
        ]
        return "".join(["epsilon\tf1\tchosen\n", *rows])


def choose_epsilon(
    data: Examples,
    counts: BoundaryCounts,
    metric: str,
    epsilons: Sequence[float],
    within: float,
    options: Options,
    seed: int = 0,
) -> Choice:
    """Each of the folds of `counts` is tagged by an engine that learnt from the others."""
    corpus = Corpus.from_tokens(data.tokens, data.spans)
    found: dict[float, list[TokenSpans]] = {epsilon: [] for epsilon in sorted(epsilons)}
    gold = []
    for fold in np.unique(counts.folds):
        rest, own = (
            corpus.take_sentences(np.flatnonzero(chosen))
            for chosen in (counts.folds != fold, counts.folds == fold)
        )
        if not len(rest.spans) or not len(own):
            continue
        gold.append(own.token_spans())
        for epsilon, parts in found.items():
            settings = Settings("svm", seed, 1, metric, epsilon, options=asdict(options))
            engine = run_stages(Examples(rest.tokenised, rest.token_spans()), settings)
            parts.append(engine.find(own.tokenised))
    if not gold:  # Too little data to hold any out, so filter as little as is allowed.
        return Choice({min(epsilons): 0.0}, within)
    shifts = np.arange(len(gold)) * len(data.tokens)
    all_gold = TokenSpans.concatenate(gold, shifts)
    f1 = {
        epsilon: score_spans(all_gold, TokenSpans.concatenate(parts, shifts)).micro.f1
        for epsilon, parts in found.items()
    }
    return Choice(f1, within)
