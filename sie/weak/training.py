"""Trains a model from rules and plain text, with or without annotations."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines import Engine, engine_module
from sie.engines.baseline import blank
from sie.errors import SieError
from sie.features.list_evidence import with_useful_lists
from sie.model import Model
from sie.preparing import Prepared, examples_of
from sie.rules import Rules
from sie.settings import Settings
from sie.text.seen import Seen
from sie.text.tokeniser import Tokeniser
from sie.weak import supervision

log = logging.getLogger(__name__)


def _only_rules(rules: Rules) -> Model:
    if not rules.labels:
        raise SieError("The rules have no names or regex, so a model of them would find nothing.")
    nothing = Examples(Tokens.from_lists([]), TokenSpans.of())
    prepared = Prepared(nothing, Tokeniser(), Seen.of(Corpus.from_texts([])))
    return replace(prepared.model(blank(), Settings("baseline")), rules=rules)


def from_rules(rules: Rules, text: Iterable[Corpus] | None, settings: Settings) -> Model:
    """A model without annotations."""
    matcher = _only_rules(rules)
    if text is None:
        if settings.encoder or settings.vectors or settings.gazetteers or settings.options:
            raise SieError(
                "Rules alone train nothing. Add unlabelled text, or drop the other options."
            )
        return matcher
    corpus = supervision.sample(matcher, rules, text, settings)
    supervision.check_matches(corpus, rules)
    prepared = Prepared.of(corpus)
    prepared.seen = prepared.seen._replace(documents=prepared.seen.documents[:0])  # none annotated
    spans = supervision.guessed(prepared.examples, rules, replace(settings, gazetteers={}))
    prepared.examples = Examples(prepared.examples.tokens, spans)
    settings = with_useful_lists(settings, prepared.examples)
    learnt = engine_module(settings.engine).train(prepared.examples, settings, None)
    return prepared.model(learnt, settings).using(rules=rules)


def with_matches(
    prepared: Prepared, pupil: Engine, rules: Rules, text: Iterable[Corpus], settings: Settings
) -> Model:
    """As `Prepared.student`, with rules for a teacher. Text that would not help is left out."""
    model, examples = prepared.model(pupil, settings), None
    corpus = supervision.sample(
        replace(_only_rules(rules), tokeniser=prepared.tokeniser), rules, text, settings
    )
    if len(corpus.spans):
        matches = examples_of(corpus, prepared.tokeniser)
        examples = supervision.with_text(prepared.examples, matches, pupil, rules, settings)
    if examples is None:
        log.info("The annotations teach more than the rules' matches, so the text is not used.")
    return (prepared.taught(examples, settings) if examples else model).using(rules=rules)
