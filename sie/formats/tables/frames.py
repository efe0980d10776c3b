"""pandas tables with a document a row, whose index every result keeps."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import pandas as pd

from sie.data import inputs
from sie.data.entities import Entity, to_dataframe
from sie.errors import SieError
from sie.formats.tables import headings


def as_frame(table: Any, text_column: Hashable | None) -> tuple[pd.DataFrame, Hashable]:
    """A DataFrame or a Series as a DataFrame, and the name of its text's column."""
    if isinstance(table, pd.Series):
        name = "text" if table.name is None else table.name
        return table.to_frame(name), name
    if not isinstance(table, pd.DataFrame):
        raise inputs.wrong("table", table, "Give a pandas DataFrame or Series.")
    if not table.columns.is_unique:
        raise SieError("table: Two of its columns have the same name. Rename one.")
    if (name := headings.text_column(table.columns, text_column)) is None:
        raise _no_column("text", text_column, table)
    return table, name


def tagged(
    tag_many: Callable[[Any], Iterable[list[Entity]]],
    table: Any,
    text_column: Hashable | None,
    id_column: Hashable | None,
    rows: str,
) -> pd.DataFrame:
    if rows not in headings.ROWS:
        raise inputs.wrong("rows", rows, f"Use {' or '.join(headings.ROWS)}.")
    frame, text = as_frame(table, text_column)
    name = None if id_column is None else headings.named(frame.columns, id_column)
    if id_column is not None and name is None:
        raise _no_column("id", id_column, frame)
    found = list(tag_many(frame[text]))
    if rows == "documents":
        frame = frame.rename(columns=headings.apart(list(frame), ["entities"]))
        return frame.assign(entities=pd.Series(map(list, found), dtype=object).to_numpy())
    own = to_dataframe(pd.Series(found, frame.index, object))
    others = frame.take([row for row, entities in enumerate(found) for _ in entities])
    if name is not None:
        own["document"] = others[name].array
    others = others.drop(columns=[text])
    others = others.rename(columns=headings.apart(list(others), headings.OF_ENTITIES))
    parts = [part.reset_index(drop=True) for part in (own, others)]  # The index has repeats.
    return pd.concat(parts, axis=1).set_axis(own.index)


def _no_column(kind: str, given: Hashable | None, table: pd.DataFrame) -> SieError:
    return SieError(f"table: {headings.not_found(kind, given, table.columns, f'{kind}_column=')}")
