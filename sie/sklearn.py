"""A scikit-learn estimator over lists of tokens and lists of tags."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sie.data import inputs, schemes
from sie.data.corpus import Corpus
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.formats.unlabelled import Text
from sie.kernels.arrays import row_of
from sie.model import Model
from sie.rules.reading import Source
from sie.scoring import score_spans
from sie.support.files import PathLike
from sie.training import NameLists, train

Sentences = Iterable[Sequence[str]]


class EntityTagger(BaseEstimator):
    """Learns tags from sentences. The parameters are those of `sie.train`, and `effort`.

    `X` has a list of tokens for each sentence, and `y` a list of tags, in any scheme. After `fit`,
    `model_` is the `sie.Model`, `scheme_` the scheme of `y`, and `classes_` its tags.
    """

    def __init__(
        self,
        engine: str = "joint",
        *,
        seed: int = 0,
        threads: int | None = None,
        filter: str | None = None,
        epsilon: float | None = None,
        cross_fit: bool = True,
        pos_corpus: PathLike | None = None,
        gazetteer: NameLists | None = None,
        triggers: NameLists | None = None,
        vectors: PathLike | None = None,
        encoder: PathLike | None = None,
        rules: Source | None = None,
        teacher: Model | PathLike | None = None,
        unlabelled: Text | None = None,
        budget: int | None = None,
        missing: str = "auto",
        options: Mapping[str, Any] | None = None,
        effort: str = "auto",
    ) -> None:
        self.engine = engine
        self.seed = seed
        self.threads = threads
        self.filter = filter
        self.epsilon = epsilon
        self.cross_fit = cross_fit
        self.pos_corpus = pos_corpus
        self.gazetteer = gazetteer
        self.triggers = triggers
        self.vectors = vectors
        self.encoder = encoder
        self.rules = rules
        self.teacher = teacher
        self.unlabelled = unlabelled
        self.budget = budget
        self.missing = missing
        self.options = options
        self.effort = effort

    def fit(self, X: Sentences, y: Sentences) -> Self:
        tokens = _tokens(X)
        tags = _tags(y, tokens)
        spans = schemes.decode(tags, tokens.sentences)
        keywords = {name: value for name, value in self.get_params().items() if name != "effort"}
        self.model_ = train(Corpus.from_tokens(tokens, spans), **keywords)
        self.classes_ = sorted(tags.vocabulary.strings)
        given = np.array(tags.vocabulary.strings, object)[tags.ids]
        self.scheme_ = max(
            schemes.SCHEMES, key=lambda name: (self._encode(spans, tokens, name) == given).sum()
        )
        return self

    def predict(self, X: Sentences) -> list[list[str]]:
        """A list of tags for each sentence, in the scheme of the training tags."""
        check_is_fitted(self)
        tokens = _tokens(X)
        tags = self._encode(self._find(tokens), tokens, self.scheme_).tolist()
        return [tags[a:b] for a, b in pairwise(tokens.sentences.tolist())]

    def score(self, X: Sentences, y: Sentences) -> float:
        """The micro F1 of whole entities, from 0 to 1."""
        check_is_fitted(self)
        tokens = _tokens(X)
        gold = schemes.decode(_tags(y, tokens), tokens.sentences)
        return score_spans(gold, self._find(tokens)).micro.f1 / 100

    def _find(self, tokens: Tokens) -> TokenSpans:
        return self.model_.using(self.effort, self.threads).find(tokens).without_overlaps()

    def _encode(self, spans: TokenSpans, tokens: Tokens, scheme: str) -> np.ndarray:
        """Each token's tag, spelt as in training: `B` or `b_PER` stays so."""
        spelling = {schemes.parse_tag(tag): tag for tag in self.classes_}
        tags = schemes.tag_names(spans.labels, scheme)
        names = np.array([spelling.get(schemes.parse_tag(tag), tag) for tag in tags], object)
        return names[schemes.encode(spans, tokens.sentences, scheme)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _tokens(X: Sentences) -> Tokens:
    inputs.check_sentences(X, "X")
    return Tokens.from_lists(list(X), "X")


def _tags(y: Sentences, tokens: Tokens) -> Column:
    remedy = "y must have a list of strings a sentence, as [['B-PER', 'O']]."
    inputs.check_rows(y, "y", remedy)
    rows, lengths = list(y), np.diff(tokens.sentences).tolist()
    if len(rows) != len(lengths):
        raise SieError(f"X has {len(lengths)} sentences and y has {len(rows)}. Give as many.")
    try:
        tags = Tokens.from_lists(rows).words
    except SieError:
        inputs.check_strings(rows, "y", 0, remedy, remedy)
        raise
    for number, (given, length) in enumerate(zip(rows, lengths, strict=True)):
        if len(given) != length:
            raise SieError(
                f"X[{number}] has {length} tokens and y[{number}] has {len(given)} tags. "
                "Give a tag for each token."
            )
    for number, tag in enumerate(tags.vocabulary.strings):
        if not schemes.parse_tag(tag):
            token = np.flatnonzero(tags.ids == number)[0]
            row = row_of(tokens.sentences, token)
            name = f"y[{row}][{token - tokens.sentences[row]}]"
            raise inputs.wrong(name, tag, "Use O, or an entity tag such as B-PER or I-PER.")
    return tags
