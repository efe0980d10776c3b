"""From annotated data as callers give it (corpora, paths or records) to one corpus."""

import logging
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sie import unfinished
from sie.data import rounds
from sie.data.corpus import Corpus
from sie.data.spans import CharSpans
from sie.data.tokens import NO_TAG, Tokens
from sie.data.vocabulary import Column
from sie.errors import SieError
from sie.formats.provenance import are_predictions
from sie.formats.reading import read
from sie.kernels.arrays import offsets_of
from sie.settings import MISSING
from sie.support.checks import is_series, shown
from sie.support.files import PathLike
from sie.text.tokeniser import Tokeniser

log = logging.getLogger(__name__)

Data = Corpus | PathLike | Sequence[Corpus | PathLike] | Iterable[Mapping[str, Any] | Sequence[Any]]


def gather(data: Data, name: str = "data", missing: str = "auto", gold: bool = False) -> Corpus:
    """One corpus from the corpora, files or records that the argument `name` gives.

    `missing` says what a row without entities, or a file without a label, stands for. `gold` data
    is for scoring, and keeps the repeats within each of its files.
    """
    _check(missing)
    given = _corpora(data, name)
    files = [file for corpus in given for file in _files(corpus)]
    _note_predictions(files)
    names = {file: str(file.path or f"{name}[{number}]") for number, file in enumerate(files)}
    in_rounds = [file for corpus in given for file in sorted(_files(corpus), key=_natural)]
    parts = rounds.latest(_one_spelling(in_rounds), not gold, missing != "negative")
    left = [names[file] for file, part in zip(in_rounds, parts, strict=True) if len(part)]
    parts = _alike([part for part in parts if len(part)])
    if parts == in_rounds:  # Then their order means nothing, and folders are joined already.
        return _decided(Corpus.concatenate(given), files, [names[f] for f in files], missing)
    return _decided(Corpus.concatenate(parts), parts, left, missing)


def as_gold(corpus: Corpus, missing: str = "auto") -> Corpus:
    """A corpus to score another file against: every document stays, so that the two line up."""
    _check(missing)
    files = _files(corpus)
    return _decided(corpus, files, [str(file.path) for file in files], missing)


def _check(missing: str) -> None:
    if missing not in MISSING:
        raise SieError(f"missing is {shown(missing)}. Use {', '.join(MISSING)}.")


def _decided(corpus: Corpus, files: Sequence[Corpus], names: list[str], missing: str) -> Corpus:
    if missing == "negative":
        return corpus
    starts = offsets_of([len(file.text) for file in files])[:-1]
    return unfinished.decided(corpus, starts, names, missing == "unknown")


def _files(corpus: Corpus) -> Sequence[Corpus]:
    """Those of a folder, unless its spans have been changed since they were read."""
    labels = {label for file in corpus.files for label in file.spans.labels}
    same = sum(len(file.spans) for file in corpus.files) == len(corpus.spans)
    return corpus.files if corpus.files and same and labels == {*corpus.spans.labels} else [corpus]


def _natural(file: Corpus) -> list[list[Any]]:
    """A key that puts round2 before round10, and round2 before round2-corrected."""
    parts = (*file.path.parent.parts, file.path.name.partition(".")[0]) if file.path else ()
    pieces = (re.split(r"(\d+)", part) for part in parts)
    return [[int(text) if at % 2 else text for at, text in enumerate(own)] for own in pieces]


def _note_predictions(files: Sequence[Corpus]) -> None:
    found = [
        file
        for file in files
        if len(file.spans)
        and are_predictions([file.path] if file.path else [], file.spans.confidence is not None)
    ]
    if found:
        more = f" and {len(found) - 1:,} more" * (len(found) > 1)
        log.warning(
            f"The entities of {found[0].path or 'the data'}{more} are a model's predictions, and "
            "seem uncorrected. Their mistakes count as right: correct them, or leave them out."
        )


def _one_spelling(files: list[Corpus]) -> list[Corpus]:
    """Labels that differ only in letter case become the commonest of them."""
    labels = {label for file in files for label in file.spans.labels}
    if len(set(map(str.casefold, labels))) == len(labels):
        return files
    spellings: defaultdict[str, list[str]] = defaultdict(list)
    for label, _ in Counter(span[2] for file in files for span in file.spans).most_common():
        spellings[label.casefold()].append(label)
    usual = {label: first for first, *others in spellings.values() for label in others}
    for first, *others in spellings.values():
        if others:
            log.warning(f"Took {', '.join(others)} as {first}: they differ only in letter case.")

    def renamed(spans: CharSpans) -> CharSpans:
        names = tuple(usual.get(label, label) for label in spans.labels)
        return replace(spans, labels=names).relabelled(tuple(sorted(set(names))))

    return [
        replace(f, spans=renamed(f.spans), unknown=renamed(f.unknown), rejected=renamed(f.rejected))
        for f in files
    ]


def _alike(files: list[Corpus]) -> list[Corpus]:
    """Gives files the tokens and the POS column that others have, or joining would drop those."""
    split = [file.tokenised for file in files if file.tokens is not None]
    if 0 < len(split) < len(files):
        from sie.formats.common.splitting import with_tokens

        tokeniser = Tokeniser.learn(Corpus.from_tokens(Tokens.concatenate(split)))
        files = [with_tokens(file, tokeniser) if file.tokens is None else file for file in files]
    if not any("pos" in tokens.columns for tokens in split):
        return files

    def with_pos(file: Corpus) -> Corpus:
        blank = Column.from_strings([NO_TAG]).take(np.zeros(len(file.tokenised), np.int64))
        columns = {**file.tokenised.columns, "pos": blank}
        return replace(file, tokens=replace(file.tokenised, columns=columns))

    return [file if "pos" in file.tokenised.columns else with_pos(file) for file in files]


def _corpora(data: Data, name: str) -> list[Corpus]:
    several = is_series(data) and not isinstance(data, Corpus | Mapping)
    parts: list[Any] = list(data) if several else [data]  # type: ignore[arg-type]
    if parts and _is_record(parts[0]):
        from sie.formats.records.parsing import from_python

        return [from_python(parts, name)]
    for number, part in enumerate(parts or [parts]):
        if not isinstance(part, Corpus | str | os.PathLike):
            where = f"{name}[{number}]" if parts and part is not data else name
            raise SieError(
                f"{where} is {shown(part)}. Give a Corpus, a path, or a list of them; "
                'or a list of pairs such as ("Ada left", {"entities": [(0, 3, "PER")]}).'
            )
    return [part if isinstance(part, Corpus) else read(part) for part in parts]


def _is_record(value: Any) -> bool:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    return isinstance(value, Mapping) or (is_pair and isinstance(value[1], Mapping | list | tuple))
