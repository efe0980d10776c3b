"""Turns a corpus into the examples that engines learn from, and an engine into a model."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sie import __version__
from sie.data import levels, unknown
from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.tokens import Tokens
from sie.engines import Engine, engine_module
from sie.errors import SieError
from sie.model import Model
from sie.settings import Settings
from sie.text.seen import Seen
from sie.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sie.text.pos import PosTagger

log = logging.getLogger(__name__)

MAX_LABELS = 500


@dataclass(eq=False)
class Prepared:
    """Training data as engines take it, with the tokeniser and POS tagger that made it so.

    Its methods are the steps of training. The workflow runs them as separate jobs.
    """

    examples: Examples
    tokeniser: Tokeniser
    seen: Seen
    pos_tagger: "PosTagger | None" = None

    @classmethod
    def of(cls, corpus: Corpus, partial: bool = False, nested: bool = False) -> "Prepared":
        """Sentences that are only partly annotated stay if the engine takes `partial` ones."""
        levels.check_depth(corpus)
        tokeniser = Tokeniser.learn(corpus)
        examples = examples_of(corpus, tokeniser, partial, nested)
        check_learnable(examples)
        return cls(examples, tokeniser, Seen.of(corpus))

    def with_pos(
        self, source: Tokens | None, seed: int, threads: int, tagger: "PosTagger | None" = None
    ) -> "Prepared":
        """With the POS tags of a tagger that learns from `source`, or else from the data's own."""
        from sie.text import pos

        tokens, tagger = pos.prepare(self.examples.tokens, source, seed, threads, tagger)
        return replace(self, examples=self.examples._replace(tokens=tokens), pos_tagger=tagger)

    def held_out(self, corpus: Corpus) -> Examples:
        """Development or test data, with the training data's labels and the model's POS tags."""
        examples = with_labels(examples_of(corpus, self.tokeniser), self.examples.spans.labels)
        if self.pos_tagger is None:
            return examples
        from sie.text.pos import with_tags

        tags = self.pos_tagger.column(examples.tokens)
        return examples._replace(tokens=with_tags(examples.tokens, tags))

    def model(self, engine: Engine, settings: Settings) -> Model:
        facts = about(self.examples, settings)
        return Model(engine, self.tokeniser, self.pos_tagger, facts, seen=self.seen)

    def student(
        self, pupil: Engine, teacher: Model, text: Iterable[Corpus], settings: Settings
    ) -> Model:
        """A model of these examples and the teacher's. `pupil` has learnt from these alone."""
        from sie.engines.joint.filling import filled
        from sie.teaching import taught

        examples = taught(
            filled(self.examples, settings), self.model(pupil, settings), teacher, text, settings
        )
        check_learnable(examples)
        return self.taught(examples, settings)

    def taught(self, examples: Examples, settings: Settings) -> Model:
        model = self.model(engine_module(settings.engine).train(examples, settings, None), settings)
        model.about["data"]["taught_tokens"] = len(examples.tokens) - len(self.examples.tokens)
        model.seen = self.seen.with_names(Corpus.from_tokens(examples.tokens, examples.spans))
        return model


def examples_of(
    corpus: Corpus, tokeniser: Tokeniser, partial: bool = False, nested: bool = False
) -> Examples:
    if corpus.tokens is None:
        corpus = tokeniser.read(corpus, annotated=True)
    spans = levels.nested_spans(corpus) if nested else corpus.token_spans()
    spans = replace(spans, confidence=None)  # What a user keeps is not in doubt.
    if set_aside := len(corpus.spans) - len(spans):
        log.warning(
            f"Set aside {set_aside:,} overlapping spans: the longest is kept for training. "
            "Only the joint engine learns spans inside others, and none learns spans that cross."
        )
    used = tuple(spans.labels[label] for label in np.unique(spans.label))
    spans, inner = levels.parted(spans.relabelled(used))
    examples = Examples(tokeniser.normalised(corpus.tokenised), spans, inner=inner)
    return _known(examples, corpus, partial) if len(corpus.unknown) else examples


def _known(examples: Examples, corpus: Corpus, partial: bool) -> Examples:
    """Less the sentences of which nothing is known and, unless `partial`, not everything."""
    stretches, rejected = corpus.in_tokens(corpus.unknown), corpus.in_tokens(corpus.rejected)
    sentences, spans = examples.tokens.sentences, examples.spans
    is_open = unknown.covered(unknown.of_label(stretches, unknown.ANY), len(examples.tokens))
    teaches = unknown.count_in(~is_open, sentences) > 0
    teaches |= unknown.touched(spans, sentences) | unknown.touched(rejected, sentences)
    if partial:
        teaches |= unknown.touched(stretches.take(unknown.is_doubtful(stretches)), sentences)
        return examples._replace(unknown=stretches, rejected=rejected).of_sentences(teaches)
    whole = examples.of_sentences(~unknown.touched(stretches, sentences))
    if len(np.unique(whole.spans.label)) == len(spans.labels):
        return whole
    log.warning(
        "Some labels are only in partly annotated text. Every engine but joint takes the rest of "
        "that text for no entity, and will miss many."
    )
    return examples.of_sentences(teaches)


def with_labels(examples: Examples, labels: tuple[str, ...]) -> Examples:
    """The examples with their labels numbered by `labels`, less the spans of any other label."""
    spans = examples.spans.relabelled(labels)
    return Examples(examples.tokens, spans.take(spans.label >= 0))


def check_learnable(examples: Examples) -> None:
    if not len(examples.spans):
        raise SieError(
            "The training data has no entities, so there is nothing to learn. "
            "Give annotated data; `sie inspect` shows what a file holds."
        )
    if len(examples.spans.labels) > MAX_LABELS:
        raise SieError(
            f"The training data has {len(examples.spans.labels):,} labels, and the limit is "
            f"{MAX_LABELS}. Check that they are kinds of entity, not names or ids."
        )


def about(examples: Examples, settings: Settings) -> dict[str, Any]:
    tokens, spans = examples.tokens, levels.together(examples.spans, examples.inner)
    counts = np.bincount(spans.label, minlength=len(spans.labels)).tolist()
    data = {
        "documents": len(tokens.documents) - 1,
        "sentences": len(tokens.sentences) - 1,
        "tokens": len(tokens),
        "entities": dict(zip(spans.labels, counts, strict=True)),
    }
    return {"version": __version__, "settings": settings.summary(), "data": data}
