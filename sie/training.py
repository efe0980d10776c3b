"""From annotated corpora to a model: checks what was asked for, and runs its steps."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sie.data.corpus import Corpus
from sie.data.tokens import Tokens
from sie.engines import engine_module
from sie.errors import SieError
from sie.features.list_evidence import with_useful_lists
from sie.formats import read_pos
from sie.formats.unlabelled import Text, text_batches
from sie.gathering import Data, gather
from sie.model import Model, load
from sie.preparing import Prepared
from sie.settings import BUDGET, Settings
from sie.support.checks import checked, is_series, shown
from sie.support.files import PathLike
from sie.support.parallel import usable_cores

if TYPE_CHECKING:
    from sie.rules import Rules
    from sie.rules.reading import Source

log = logging.getLogger(__name__)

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
        from sie.weak.training import from_rules

        return from_rules(certain, text, settings)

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
        from sie.weak.training import with_matches

        return with_matches(prepared, learnt, certain, text, settings)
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
