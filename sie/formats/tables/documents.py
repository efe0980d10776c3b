"""Turns a table's records into a batch to tag, and gives their other fields back to writers."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from operator import itemgetter
from typing import Any

from sie.data.corpus import Corpus
from sie.data.rows import Record, Rows
from sie.formats.common.source import BATCH, Source
from sie.formats.records.dialects import MARKS, SPAN_KEYS
from sie.formats.records.gaps import GAP_KEYS
from sie.formats.records.values import TAG_KEYS, TOKEN_KEYS, Records, is_span, value_of
from sie.formats.tables import cells, headings

ANNOTATION_KEYS = SPAN_KEYS | GAP_KEYS
_OWN_KEYS = GAP_KEYS | {"entities"}
_GLANCE = 50
"""Cells of a column that tell whether it holds annotations."""


def columns_of(source: Source, names: Collection[str]) -> tuple[str, str | None]:
    """The names of the text's column and the id's, in a table that has a header."""
    if (text := headings.text_column(names, source.text_column)) is None:
        raise no_column(source, "text", names)
    name = headings.named(names, source.id_column or "id")
    if source.id_column and name is None:
        raise no_column(source, "id", names)
    return text, name


def no_column(source: Source, kind: str, names: Collection[str]) -> Exception:
    given = source.text_column if kind == "text" else source.id_column
    # In a table without a header, the names would be someone's text.
    return source.error(None, headings.not_found(kind, given, () if source.private else names))


def is_own_id(name: str | None) -> bool:
    """An id's column of any other name stays among the fields too, to join on."""
    return name is not None and headings.plain(name) == "id"


def text_keys(records: Records) -> list[str | None]:
    """The key of each JSON record's text. A record may lack one, if another has it."""
    source, items = records.source, records.items
    if not source.text_column and all(type(record.get("text")) is str for record in items):
        keys: list[str | None] = ["text"] * len(items)
    else:
        keys = [text_key(source, record) for record in items]
    if items and not source.has_text and keys.count(None) == len(keys):
        place, _, record = next(iter(records))
        records.refuse_unread(record, place, SPAN_KEYS - {"ner"})
        raise no_column(source, "text", record)
    source.has_text |= bool(items)
    return keys


def text_key(source: Source, record: Record) -> str | None:
    """Of several likely keys, other tools' come first. To redact, a guess is not enough."""
    if given := _key(tuple(record), source.text_column or "text"):
        return given
    if source.text_column:
        return None
    names = tuple(key for key, value in record.items() if value is None or type(value) is str)
    if (key := _key(names, None)) or _likely(names) == 0:
        return key
    known = (key for key in headings.TEXT_KEYS if type(record.get(key)) is str)
    if source.private or not (key := next(known, None)):
        raise no_column(source, "text", record)
    return key


@lru_cache(256)
def _likely(names: tuple[str, ...]) -> int:
    return sum(headings.plain(name) in headings.TEXT_HEADINGS for name in names)


@lru_cache(256)
def _key(names: tuple[str, ...], given: str | None) -> str | None:
    return headings.text_column(names, given)


def texts_of(records: Records, keys: Sequence[str | None]) -> list[str | None]:
    texts = [record.get(key) for record, key in zip(records.items, keys, strict=True)]  # type: ignore[arg-type]
    if set(map(type, texts)) <= {str}:
        return texts
    for text, key, (place, _, record) in zip(texts, keys, records, strict=True):
        if key is None:
            records.refuse_unread(record, place, SPAN_KEYS - {"ner"})
        elif type(text) is not str and text is not None and text == text:  # pandas writes NaN.
            problem = f'This record has no text under "{key}". Put a string there, or null.'
            raise records.source.error(place, problem)
    return [text if type(text) is str else None for text in texts]


def bare(records: Records) -> Corpus | None:
    """Most records have a text and at most an id, both strings, and need no closer look."""
    source, items = records.source, records.items
    if source.text_column or source.id_column or set(map(type, items)) != {dict}:
        return None
    if (sizes := set(map(len, items))) not in ({1}, {2}):
        return None
    try:
        texts = list(map(itemgetter("text"), items))
        ids = (
            list(map(itemgetter("id"), items))
            if 2 in sizes
            else source.document_ids(records.numbers)
        )
    except KeyError:
        return None
    if {*map(type, texts), *map(type, ids)} != {str}:
        return None
    source.has_text = True
    return Corpus.from_texts(texts, ids)


def from_json(records: Records) -> Corpus:
    """Takes the records apart, so that they cannot be read again."""
    keys = text_keys(records)
    texts = texts_of(records, keys)
    names = dict.fromkeys(chain.from_iterable(records.items))
    if not names.keys() <= {"id", *keys} or float in {type(r.get("id")) for r in records.items}:
        records = records.exact()
    for record, key in zip(records.items, keys, strict=True):
        record.pop(key, None)  # type: ignore[arg-type]
    return batch_of(texts, json_rows(records, names, [text is None for text in texts]))


def beside_tokens(records: Records, corpus: Corpus) -> Corpus:
    """With the records' other fields. Its text and entities will stand for tokens and tags."""
    records = records.exact()
    replaced = "text", records.key(*TOKEN_KEYS), records.key(*TAG_KEYS)
    for record in records.items:
        for key in filter(None, replaced):
            record.pop(key, None)
    names = dict.fromkeys(chain.from_iterable(records.items))
    corpus.rows = json_rows(records, names, [False] * len(corpus))
    corpus.ids = list(map(cells.as_text, corpus.rows.ids))
    return corpus


def json_rows(records: Records, names: Collection[str], missing: list[bool]) -> Rows:
    source, items = records.source, records.items
    key = headings.named(names, source.id_column or "id")
    if source.id_column and key is None and not source.has_id:
        raise no_column(source, "id", names)
    source.has_id = True
    # A number for a null id could be another row's id.
    has_none = [key not in record and not source.id_column for record in items]
    if is_own_id(key):
        ids = [record.pop(key, None) for record in items]  # type: ignore[arg-type]
    else:
        ids = [record.get(key) for record in items]  # type: ignore[arg-type]
    if any(has_none):
        others = source.document_ids(records.numbers)
        if "meta" in names:
            others = [name for _, name, _ in records]
        ids = [new if lacks else own for own, new, lacks in zip(ids, others, has_none, strict=True)]
    return Rows(ids, without_annotations(items, names), missing)


def batch_of(texts: Sequence[str | None], rows: Rows) -> Corpus:
    are_strings = set(map(type, rows.ids)) <= {str}
    ids = rows.ids if are_strings else [str(cells.as_text(name)) for name in rows.ids]
    is_whole = not any(rows.missing)
    corpus = Corpus.from_texts(texts if is_whole else [text or "" for text in texts], ids)  # type: ignore[arg-type]
    if not (are_strings and is_whole) or any(rows.fields):
        corpus.rows = rows
    return corpus


def in_batches(corpus: Corpus) -> Iterator[Corpus]:
    if len(corpus.text) < 2 * BATCH:
        return iter([corpus])
    cuts = corpus.offsets.searchsorted(range(0, len(corpus.text), BATCH)).tolist()
    return (corpus[first:last] for first, last in pairwise([*cuts, len(corpus)]) if first < last)


def annotation_columns(names: Collection[str], values: Callable[[str], Sequence[Any]]) -> list[str]:
    """Those of the columns that list spans. `values` gives the cells of one."""
    found, is_export = [], not MARKS.isdisjoint(names)
    for name in names:
        if (key := headings.plain(name)) in ANNOTATION_KEYS:
            given = values(name)
            filled = [cell for cell in given if cell not in (None, "", "[]", [])][:_GLANCE]
            may_be_empty = key == "entities" or (is_export and [] in given)
            if any(map(lists_spans, filled)) or (may_be_empty and not filled):
                found.append(name)
    return found


def lists_spans(cell: Any) -> bool:
    if type(cell) is str and cell.lstrip()[:1] == "[":
        cell = value_of(cell.strip())
    if type(cell) is dict:  # `datasets` turns a list of objects into an object of lists.
        return type(cell.get("start")) is list
    return type(cell) is list and bool(cell) and is_span(cell[0])


def annotations_apart(
    names: Collection[str], values: Callable[[str], Sequence[Any]]
) -> dict[str, str | None]:
    """New names for columns that would pass for the predictions when the output is read.

    None is for entities in the project's own form, which the predictions replace.
    """
    found = annotation_columns(names, values)
    verdicts = ["answer"] if "_input_hash" in names else []  # Prodigy's
    return {
        **headings.apart(list(names), found + verdicts),
        **dict.fromkeys(_OWN_KEYS.intersection(found)),
    }


def without_annotations(fields: list[Record], names: Collection[str]) -> list[Record]:
    new = annotations_apart(names, lambda name: [record.get(name) for record in fields])
    return _renamed(fields, new)


def _renamed(fields: list[Record], new: dict[str, Any]) -> list[Record]:
    if not new:
        return fields
    return [
        {name: value for key, value in record.items() if (name := new.get(key, key)) is not None}
        for record in fields
    ]


def rows_of(corpus: Corpus) -> Rows:
    return corpus.rows or Rows.bare(corpus.ids)


def fields_beside(rows: Rows, taken: Collection[str]) -> tuple[list[str], list[Record]]:
    """The fields' names and each row's fields, for an output whose own columns are `taken`."""
    names = rows.names
    new = headings.apart(names, taken)
    return [new.get(name, name) for name in names], _renamed(rows.fields, new)
