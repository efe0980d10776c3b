"""Hides what a model finds in text, and wherever it recurs in the same document."""

from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sie.data import inputs
from sie.errors import SieError
from sie.model import Model
from sie.redaction import fields
from sie.redaction.files import redact_files
from sie.redaction.finding import Piece, Redactor
from sie.redaction.names import Names

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["redact", "redact_files"]


def redact(
    model: Model,
    texts: "str | Iterable[str] | pd.Series | pd.DataFrame",
    *,
    pseudonyms: bool = False,
    min_confidence: float | None = None,
    effort: str | None = None,
    text_column: Hashable | None = None,
) -> Any:
    """A text, a list of texts, a Series or a DataFrame, with labels in place of its entities.

    With `pseudonyms`, each name of a text or row has a stand-in of its own, such as PERSON_3.
    """
    redactor = Redactor(model, pseudonyms, min_confidence, effort=effort)
    if hasattr(type(texts), "iloc"):
        return _table(redactor, texts, text_column)
    if isinstance(texts, bytes | Mapping) or not isinstance(texts, Iterable):
        raise SieError("Give a string, a list of them or a table. For files, use sie.redact_files.")
    found = _names(redactor, [texts] if isinstance(texts, str) else texts)
    hidden = [names.hidden(names.text) for names in found]
    return hidden[0] if isinstance(texts, str) else hidden


def _names(redactor: Redactor, texts: Iterable[Any]) -> list[Names]:
    found: list[Names] = []

    def piece(number: int, text: Any) -> Piece:
        if not isinstance(text, str):  # Its value stays out of the message.
            raise SieError(f"texts[{number}] is of type {type(text).__name__}. Give strings.")
        return Piece([text], found.extend)

    redactor.run(piece(*row) for row in enumerate(texts))
    return found


def _table(redactor: Redactor, table: Any, text_column: Hashable | None) -> Any:
    import pandas as pd

    from sie.formats.tables.frames import as_frame

    frame, text = as_frame(table, text_column)
    found = _names(redactor, inputs.filled(frame[text]))

    def column(name: Hashable, values: Any) -> Any:
        old = values.tolist()
        new = [fields.cell(name, value, names) for value, names in zip(old, found, strict=True)]
        if all(a is b for a, b in zip(old, new, strict=True)):
            return values.array
        if isinstance(values.dtype, pd.CategoricalDtype):
            return pd.Categorical(new)
        kind = values.convert_dtypes().dtype if values.dtype.kind in "iu" else values.dtype
        return pd.Series(new, dtype=kind).array

    result = frame.copy()
    for name in frame:
        result[name] = pd.Series(column("" if name == text else name, frame[name]), frame.index)
    if not isinstance(index := frame.index, pd.RangeIndex):
        levels = [column("", index.get_level_values(level)) for level in range(index.nlevels)]
        result.index = pd.MultiIndex.from_arrays(levels, names=index.names)
        result.index = result.index if index.nlevels > 1 else result.index.get_level_values(0)
    result.attrs = {}
    return result if isinstance(table, pd.DataFrame) else result[text].rename(table.name)
