"""Summarises a corpus or a model."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sie.data import unknown
from sie.data.corpus import Corpus
from sie.data.spans import partners
from sie.features.gazetteer import Gazetteer
from sie.formats import read
from sie.model import Model, load
from sie.support.files import PathLike
from sie.text.tokeniser import Tokeniser

SHOWN = 10
"""Rows of examples in a section. `Summary.as_dict` has them all."""


class Section(NamedTuple):
    """A table to print. One of names and values has no header."""

    title: str
    header: tuple[str, ...]
    rows: Sequence[tuple[str, ...]]


@dataclass(repr=False)
class Summary:
    """`facts` are JSON values, and their `kind` is "corpus" or "model"."""

    facts: dict[str, Any]

    def __repr__(self) -> str:
        tables = ([(title,), header, *rows] for title, header, rows in self.sections())
        return "\n\n".join("\n".join("\t".join(row) for row in table if row) for table in tables)

    def as_dict(self) -> dict[str, Any]:
        return self.facts

    def sections(self) -> list[Section]:
        return (_model_sections if self.facts["kind"] == "model" else _corpus_sections)(self.facts)


def inspect(source: PathLike | Corpus | Model, **options: Any) -> Summary:
    """Takes a corpus or a model, or the path of either. `options` are those of `sie.read`."""
    if not isinstance(source, Corpus | Model):
        source = load(source) if _is_model(Path(source)) else read(source, **options)
    return Summary(_model_facts(source) if isinstance(source, Model) else _corpus_facts(source))


def _is_model(path: Path) -> bool:
    if path.suffix == ".sie" or not zipfile.is_zipfile(path):
        return path.suffix == ".sie"
    with zipfile.ZipFile(path) as archive:
        return "manifest.json" in archive.namelist()


def _model_facts(model: Model) -> dict[str, Any]:
    return {
        "kind": "model",
        "labels": list(model.labels),
        "columns": list(model.engine.columns),
        "pos_tagger": model.pos_tagger is not None,
        **model.about,
        "rules": model.rules.counts() if model.rules else {},
    }


def _corpus_facts(corpus: Corpus) -> dict[str, Any]:
    has_tokens = corpus.tokens is not None
    if not has_tokens:
        corpus = Tokeniser().split(corpus, annotated=True)
    tokens, spans = corpus.tokenised, corpus.spans
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (string, label), count in Counter((corpus.text[a:b], name) for a, b, name in spans).items():
        counts[label][string] = count
    inside_word = ~np.isin(spans.start, corpus.token_start) | ~np.isin(spans.end, corpus.token_end)
    overlapping = np.zeros(len(spans), bool)
    overlapping[1:] = spans.start[1:] < np.maximum.accumulate(spans.end)[:-1]
    overlapping[:-1] |= spans.start[1:] < spans.end[:-1]
    blank, partial = (
        unknown.whole_documents(corpus),
        unknown.touched(corpus.unknown, corpus.offsets),
    )
    return {
        "kind": "corpus",
        "documents": len(corpus),
        "document_marks": tokens.marked,
        "documents_without_entities": int((np.diff(corpus.span_offsets()) == 0)[~blank].sum()),
        "documents_not_annotated": int(blank.sum()),
        "documents_partly_annotated": int(partial[~blank].sum()),
        "repeated_documents": len(corpus) - len(set(corpus.texts())),
        "sentences": len(tokens.sentences) - 1,
        "tokens": len(tokens),
        "own_tokens": has_tokens,
        "columns": sorted(tokens.columns),
        "entities": len(spans),
        "overlapping_entities": int(overlapping.sum()),
        "entities_inside_a_token": int(inside_word.sum()),
        "labels": {
            label: {
                "entities": strings.total(),
                "distinct": len(strings),
                "commonest": [string for string, _ in strings.most_common(3)],
            }
            for label, strings in sorted(counts.items())
        },
        "conflicts": _conflicts(counts, _unlabelled(corpus)),
    }


def _unlabelled(corpus: Corpus) -> Counter[str]:
    """Counts the strings that look like an entity of the corpus but touch none."""
    names = Gazetteer.of_spans(corpus.tokenised, corpus.token_spans())
    found = corpus.with_token_spans(names.match(corpus.tokenised)).spans
    found = found.take(partners(found, corpus.spans, same_label=False) < 0)
    found = found.take(partners(found, corpus.unknown, same_label=False) < 0)
    return Counter(corpus.text[a:b] for a, b in dict.fromkeys(span[:2] for span in found))


def _conflicts(counts: dict[str, Counter[str]], unlabelled: Counter[str]) -> list[dict[str, Any]]:
    """Strings that are treated in more than one way, those with the most dissent first."""
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label, strings in counts.items():
        for string, count in strings.items():
            uses[string][label] = count

    def dissent(string: str) -> int:
        ways = [*uses[string].values(), unlabelled[string]]
        return sum(ways) - max(ways)

    mixed = [string for string, labels in uses.items() if len(labels) > 1 or string in unlabelled]
    return [
        {"text": text, "labels": dict(uses[text].most_common()), "unlabelled": unlabelled[text]}
        for text in sorted(mixed, key=dissent, reverse=True)
    ]


def _corpus_sections(facts: dict[str, Any]) -> list[Section]:
    counts: dict[str, Any] = {name: value for name, value in facts.items() if type(value) is int}
    if not facts["document_marks"]:
        counts = {name: value for name, value in counts.items() if "documents" not in name}
        counts = {"documents": "not marked", **counts}
    if not facts["own_tokens"]:
        counts["tokens"] = f"{facts['tokens']:,} (by the default tokeniser)"
    labels = [
        (
            label,
            _text(row["entities"]),
            _text(row["distinct"]),
            "; ".join(map(_short, row["commonest"])),
        )
        for label, row in facts["labels"].items()
    ]
    conflicts = [
        (_short(row["text"]), _text(row["labels"]), _text(row["unlabelled"]))
        for row in facts["conflicts"][:SHOWN]
    ]
    count = len(facts["conflicts"])
    part = f"{SHOWN} of {count:,}" if count > SHOWN else str(count)
    sections = [
        _pairs("Corpus", counts | {"columns": facts["columns"], "conflicting_strings": count}),
        Section("Labels", ("label", "entities", "distinct", "commonest"), labels),
        Section(
            f"Strings labelled in conflicting ways ({part})",
            ("text", "labels", "unlabelled"),
            conflicts,
        ),
    ]
    return [section for section in sections if section.rows]


def _model_sections(facts: dict[str, Any]) -> list[Section]:
    data = dict(facts["data"])
    labels = [(label, _text(count)) for label, count in data.pop("entities").items()]
    settings = {name: value for name, value in facts["settings"].items() if value not in (None, {})}
    rules = [(label, *map(_text, own.values())) for label, own in facts["rules"].items()]
    about = {"made_by": f"sie {facts['version']}", "columns_read": facts["columns"]}
    return [
        _pairs("Model", about | {"own_POS_tagger": facts["pos_tagger"]}),
        _pairs("Settings", settings),
        _pairs("Training data", data),
        Section("Labels", ("label", "training entities"), labels),
        *[Section("Rules", ("label", "names", "regex", "never"), rules)] * bool(rules),
    ]


def _pairs(title: str, values: dict[str, Any]) -> Section:
    return Section(title, (), [(name.replace("_", " "), _text(v)) for name, v in values.items()])


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        value = [f"{name} {_text(item)}" for name, item in value.items()]
    if isinstance(value, list):
        return ", ".join(map(_text, value)) or "none"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 40 else f"{text[:39]}…"
