"""Hides a row's names in its other fields."""

from collections.abc import Hashable
from functools import lru_cache
from numbers import Integral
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


def hidden(value: Any, names: Names, in_keys: bool) -> Any:
    """With the names hidden at any depth. It is `value` itself if none is there."""
    if isinstance(value, str):
        return names.hidden(value)
    if isinstance(value, bytes):
        try:
            return (
                new.encode() if (new := names.hidden(old := value.decode())) is not old else value
            )
        except UnicodeDecodeError:
            return value
    if isinstance(value, Integral):
        return 0 if not isinstance(value, bool) and names.edits(str(value)) else value
    is_array, is_mapping = getattr(value, "ndim", 0) > 0, isinstance(value, dict)
    if not (is_array or is_mapping or isinstance(value, list | tuple | set)):
        return value
    items = list(value.items() if in_keys else value.values()) if is_mapping else list(value)
    changed = [hidden(item, names, in_keys) for item in items]
    if all(a is b for a, b in zip(items, changed, strict=True)):
        return value
    if is_mapping:
        return dict(changed if in_keys else zip(value, changed, strict=True))
    return tuple(changed) if isinstance(value, tuple) else changed


def cell(name: Hashable, value: Any, names: Names, in_keys: bool = True) -> Any:
    """For a typed column. A whole number that is a name has no stand-in there, so it goes.

    Inside a list or an object, which may allow no null, it becomes 0.
    """
    if not names:
        return value
    if type(value) is int:
        return None if names.edits(str(value)) else value
    if quotes(name, value):
        return None
    return hidden(value, names, in_keys)
