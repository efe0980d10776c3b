"""From annotated corpora to a model: the steps that every engine shares."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sie import __version__
from sie.data import levels, unknown
from sie.data.corpus import Corpus
from sie.data.examples import Examples
from sie.data.spans import TokenSpans
from sie.data.tokens import Tokens
from sie.engines import Engine, engine_module
from sie.errors import SieError
from sie.features.list_evidence import with_useful_lists
from sie.formats import read_pos
from sie.formats.unlabelled import Text, text_batches
from sie.gathering import Data, gather
from sie.model import Model, load
from sie.settings import BUDGET, Settings
from sie.support.checks import checked, is_series, shown
from sie.support.files import PathLike
from sie.support.parallel import usable_cores
from sie.text.seen import Seen
from sie.text.tokeniser import Tokeniser

if TYPE_CHECKING:
    from sie.rules import Rules
    from sie.rules.reading import Source
    from sie.text.pos import PosTagger

log = logging.getLogger(__name__)

MAX_LABELS = 500
FEW = 2500
"""With fewer entities than this, an encoder gains most."""

NameLists = Mapping[str, PathLike | Sequence[str]]


def train(
    data: Data | None = None,
    *,
    engine: str = "joint",
    dev: Data | None = None,
    seed: int = 0,
    threads: int | None = None,
    filter: str | None = None,
    epsilon: float | None = None,
    cross_fit: bool = True,
    pos_corpus: PathLike | Tokens | None = None,
    gazetteer: NameLists | None = None,
    triggers: NameLists | None = None,
    vectors: PathLike | None = None,
    encoder: PathLike | None = None,
    rules: "Source | None" = None,
    teacher: Model | PathLike | None = None,
    unlabelled: Text | None = None,
    budget: int | None = None,
    encodings: Sequence[str] = (),
    missing: str = "auto",
    options: Mapping[str, Any] | None = None,
) -> Model:
    """Learns a model from a corpus, a file, or several of them, of which later ones win.

    `gazetteer` and `triggers` map a label to a file of names, or to the names themselves. `encoder`
    names a pretrained transformer. A `teacher` labels up to `budget` tokens of the `unlabelled`
    text, to learn from as well. `rules` are stored, and always apply; without a teacher they label
    the text, and then `data` may be left out. `encodings` are the workflow's shards of the
    encoder's vectors. `missing` is what a row without entities, or a file without a label, stands
    for. `options` are the engine's own settings. The same arguments give the same model at any
    number of `threads`.
    """
    settings = Settings(
        engine,
        seed,
        usable_cores() if threads is None else threads,
        filter,
        epsilon,
        cross_fit,
        name_lists(gazetteer, "gazetteer"),
        name_lists(triggers, "triggers"),
        None if vectors is None else path_of(vectors, "vectors"),
        {} if options is None else options,
        None if encoder is None else path_of(encoder, "encoder"),
        encodings,
        BUDGET if budget is None else budget,
    )
    given = {
        "filter": settings.filter not in (None, "none") or settings.epsilon,
        "gazetteers": settings.gazetteers,
        "triggers": settings.triggers,
        "vectors": settings.vectors,
        "encoder": settings.encoder,
        "teacher": teacher is not None,
        "pos": pos_corpus is not None,
    }
    for name, value in given.items():
        if value and not settings.takes(name):
            raise SieError(f"The {engine} engine makes no use of {name}. Leave that option out.")
    if dev is not None and not settings.takes("dev"):
        log.warning(f"The {engine} engine makes no use of dev, so that data is ignored.")
        dev = None
    certain = None if rules is None else _rules(rules)
    text = _text(unlabelled, budget, teacher is not None, certain is not None, settings)
    if teacher is not None and not isinstance(teacher, Model):
        teacher = load(path_of(teacher, "teacher"))
    if data is None:
        if certain is None or teacher is not None:
            raise SieError(
                "There is nothing to learn from. Give annotated data, or rules and no teacher."
            )
        return _from_rules(certain, text, settings)

    prepared = Prepared.of(
        gather(data, missing=missing), settings.takes("unknown"), settings.takes("nesting")
    )
    if settings.takes("pos"):
        if pos_corpus is not None and not isinstance(pos_corpus, Tokens):
            pos_corpus = read_pos(path_of(pos_corpus, "pos_corpus"))
        prepared = prepared.with_pos(pos_corpus, settings.seed, settings.threads)
    tuning = None if dev is None else prepared.held_out(gather(dev, "dev", missing, gold=True))
    settings = with_useful_lists(settings, prepared.examples)
    learnt = engine_module(engine).train(prepared.examples, settings, tuning)
    if text and teacher:
        return prepared.student(learnt, teacher, text, settings).using(rules=certain)
    if text and certain:
        return prepared.with_matches(learnt, certain, text, settings)
    if settings.takes("encoder") and not settings.encoder and len(prepared.examples.spans) < FEW:
        log.info(
            "With so little data, --encoder FacebookAI/roberta-base (or xlm-roberta-base, for "
            "other languages than English) often adds 10 points of F1 or more."
        )
    return prepared.model(learnt, settings).using(rules=certain)


def _rules(source: "Source") -> "Rules":
    from sie.rules import Rules

    return Rules.of(source)


def _text(
    text: Text | None, budget: int | None, has_teacher: bool, has_rules: bool, settings: Settings
) -> Iterable[Corpus] | None:
    """The unlabelled text, checked before any long work."""
    if text is None and budget is None and not has_teacher:
        return None
    if text is None or not (has_teacher or has_rules):
        raise SieError(
            "Teaching needs both a teacher and unlabelled text. Give the two, or none. "
            "Rules can stand in for the teacher."
        )
    if has_teacher and settings.encoder:
        raise SieError("A teacher's student is a fast model, with no encoder. Give one of the two.")
    if not settings.takes("teacher"):
        raise SieError(
            f"The {settings.engine} engine cannot learn from unlabelled text. Use joint."
        )
    return text_batches(text)


def _only_rules(rules: "Rules") -> Model:
    from sie.engines.baseline import blank

    if not rules.labels:
        raise SieError("The rules have no names or regex, so a model of them would find nothing.")
    nothing = Examples(Tokens.from_lists([]), TokenSpans.of())
    prepared = Prepared(nothing, Tokeniser(), Seen.of(Corpus.from_texts([])))
    return replace(prepared.model(blank(), Settings("baseline")), rules=rules)


def _from_rules(rules: "Rules", text: Iterable[Corpus] | None, settings: Settings) -> Model:
    """A model without annotations."""
    matcher = _only_rules(rules)
    if text is None:
        if settings.encoder or settings.vectors or settings.gazetteers or settings.options:
            raise SieError(
                "Rules alone train nothing. Add unlabelled text, or drop the other options."
            )
        return matcher
    from sie.weak import supervision

    corpus = supervision.sample(matcher, rules, text, settings)
    supervision.check_matches(corpus, rules)
    prepared = Prepared.of(corpus)
    prepared.seen = prepared.seen._replace(documents=prepared.seen.documents[:0])  # none annotated
    spans = supervision.guessed(prepared.examples, rules, replace(settings, gazetteers={}))
    prepared.examples = Examples(prepared.examples.tokens, spans)
    settings = with_useful_lists(settings, prepared.examples)
    learnt = engine_module(settings.engine).train(prepared.examples, settings, None)
    return prepared.model(learnt, settings).using(rules=rules)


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
        return self._taught(examples, settings)

    def with_matches(
        self, pupil: Engine, rules: "Rules", text: Iterable[Corpus], settings: Settings
    ) -> Model:
        """As `student`, with rules for a teacher. The text is used only if it promises to help."""
        from sie.weak import supervision

        model, examples = self.model(pupil, settings), None
        corpus = supervision.sample(
            replace(_only_rules(rules), tokeniser=self.tokeniser), rules, text, settings
        )
        if len(corpus.spans):
            matches = examples_of(corpus, self.tokeniser)
            examples = supervision.with_text(self.examples, matches, pupil, rules, settings)
        if examples is None:
            log.info("The annotations teach more than the rules' matches, so the text is not used.")
        return (self._taught(examples, settings) if examples else model).using(rules=rules)

    def _taught(self, examples: Examples, settings: Settings) -> Model:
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


def name_lists(lists: NameLists | None, name: str) -> dict[str, Sequence[str]]:
    """Each label's names, from the files or lists that the argument `name` gives."""
    found: dict[str, Sequence[str]] = {}
    for label, names in (checked(name, lists, NameLists | None) or {}).items():
        where = f"{name}[{checked(f'A label of {name}', label, str)!r}]"
        if is_series(names):
            found[label] = [checked(f"{where}[{i}]", item, str) for i, item in enumerate(names)]
        else:
            from sie.features.gazetteer import read_names

            found[label] = read_names(path_of(names, where))
    return found


def path_of(value: Any, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise SieError(f"{name} is {shown(value)}. Give a path.")
    return os.fspath(value)
