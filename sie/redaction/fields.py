"""Hides a row's names in its other fields."""

from collections.abc import Hashable
from functools import lru_cache
from typing import Any

from sie.formats.records.values import TOKEN_KEYS, value_of
from sie.formats.tables import documents, headings
from sie.redaction.names import Names


@lru_cache(256)
def may_quote(name: Hashable) -> bool:
    """Whether a column of that name may list the text's spans or tokens."""
    key = headings.plain(name).replace(headings.KEPT, "")
    return key in documents.ANNOTATION_KEYS or key in TOKEN_KEYS


def quotes(name: Hashable, value: Any) -> bool:
    """Spans and tokens are emptied: they spell names out in pieces, and no longer fit the text."""
    if not may_quote(name):
        return False
    value = value.tolist() if hasattr(value, "tolist") else value
    if headings.plain(name) in TOKEN_KEYS:
        return bool(value) and (type(value) is list or (type(value) is str and value[0] == "["))
    match value_of(value) if type(value) is str and value[:1] == "[" else value:
        case [{"start": int()}, *_]:  # Even without a label.
            return True
    return documents.lists_spans(value)


def hidden(value: Any, names: Names) -> Any:
    """With the names hidden in its strings, at any depth. It is `value` itself if none is there."""
    if isinstance(value, str):
        return names.hidden(value)
    if isinstance(value, bytes):
        try:
            return (
                new.encode() if (new := names.hidden(old := value.decode())) is not old else value
            )
        except UnicodeDecodeError:
            return value
    is_array = getattr(value, "ndim", 0) > 0
    if not is_array and not isinstance(value, dict | list | tuple | set):
        return value
    items = list(value.values() if isinstance(value, dict) else value)
    changed = [hidden(item, names) for item in items]
    if all(a is b for a, b in zip(items, changed, strict=True)):
        return value
    if isinstance(value, dict):
        return dict(zip(value, changed, strict=True))
    return tuple(changed) if isinstance(value, tuple) else changed


def cell(name: Hashable, value: Any, names: Names) -> Any:
    """For a typed column. A whole number that is a name has no stand-in there, so it goes."""
    if not names:
        return value
    if quotes(name, value) or (type(value) is int and names.edits(str(value))):
        return None
    return hidden(value, names)
